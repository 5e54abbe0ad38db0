"""Builds the environment of ./run, then prints the shell lines that enter it.

Each stage leaves a stamp when it is complete, so an interrupted set-up continues at the next call.
This file runs on the machine's own Python (3.10 or later) and uses only the standard library.
"""

import contextlib
import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
RATTLER = "py-rattler==0.30.0"
TORCH = "torch==2.16.0"  # PyPI's, which brings 4 GB for CUDA
CPU_TORCH = "pytorch-cpu=2.13"  # conda-forge's latest for the environment's Python
PYTHON = "python3.11"
# What nothing loads: translations, manuals, headers, Qt's tools, video acceleration, Ogre 1's
# media, Bullet's examples, Objective-C, and MKL's other interfaces. It is about 2 GB.
UNUSED_PATTERNS = (
    "x86_64-*/sysroot/usr/lib64/locale",
    *("share/doc", "share/man", "share/locale", "share/OGRE", "include/boost", "include/qt6"),
    *("lib/libclang*", "lib/libLLVM*22*", "lib/libQt6*.a", "lib/openvino-*", "lib/dri/iHD*"),
    *("lib/libmkl_gf_*", "lib/libmkl_*ilp64*", "lib/libmkl_tbb_*", "lib/libmkl_scalapack*"),
    *("lib/libmkl_intel_thread*", "opt/bullet", "libexec/gcc/*/*/cc1obj*"),
)
ROBOTS = f"lib/{PYTHON}/site-packages/cmeel.prefix/share/example-robot-data/robots"
FETCH_MICROMAMBA = """
import asyncio, sys, rattler
async def main():
    records = await rattler.solve(["conda-forge"], ["micromamba"],
                                  virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, sys.argv[1], show_progress=False)
asyncio.run(main())
"""


def hash_files(*paths: Path) -> str:
    files = sorted(f for path in paths for f in [path, *path.rglob("*")] if f.is_file())
    content = b"".join(file.name.encode() + file.read_bytes() for file in files)
    return hashlib.sha256(content).hexdigest()[:12]


def run_command(*command: object, **variables: object) -> None:
    """Run a command, and show its output only if it fails."""
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    words = [str(word) for word in command]
    result = subprocess.run(
        words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    if result.returncode:
        sys.stderr.buffer.write(result.stdout[-8000:])
        raise OSError(f"{Path(words[0]).name} ended with status {result.returncode}")


def install_with_pip(python: object, *arguments: object) -> None:
    # Few of the installed modules are ever imported, and Python compiles those when they are.
    options = ["--quiet", "--no-compile", "--no-warn-script-location", "--no-cache-dir"]
    run_command(python, "-m", "pip", "install", *options, *arguments, PIP_ROOT_USER_ACTION="ignore")


def delete_path(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def may_train(command: list[str]) -> bool:
    """Return whether `command` could import torch, or one of the tools for the checks."""
    words = [word.lower() for word in command]
    is_training = bool({"train", "sim_training"} & set(words))
    return words[:1] != ["baxter-drl"] or is_training or any("python:" in word for word in words)


class SetUp:
    def __init__(self, home: Path) -> None:
        self.home = home
        manifests = ("environment.yml", "requirements.txt", "requirements-training.txt")
        self.env = home / f"env-{hash_files(*(CHECKOUT / name for name in manifests))}"
        self.messages = self.env / f"messages-{hash_files(CHECKOUT / 'interfaces')}"
        self.python = self.env / "bin/python"
        self.training = self.env / "training"
        self.training_link = self.env / f"lib/{PYTHON}/site-packages/training.pth"

    def run_missing_stages(self, includes_training: bool) -> None:
        stages = [
            ("Python and Gazebo", self.env / ".conda-done", self.install_conda_packages),
            ("ROS 2 and MuJoCo", self.env / ".pip-done", self.install_wheels),
            ("the ROS messages", self.messages / ".done", self.build_messages),
        ]
        if includes_training:
            stages.append(("PyTorch", self.env / ".training-done", self.install_training_packages))
        if all(stamp.exists() for _, stamp, _ in stages):
            return
        with contextlib.suppress(OSError):
            self.home.mkdir(parents=True, exist_ok=True)
        if not os.access(self.home, os.W_OK):
            sys.exit(f"./run cannot write to '{self.home}': set BAXTER_DRL_HOME to a writable path")
        with open(self.home / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            for description, stamp, stage in stages:
                if not stamp.exists():
                    print(f"Setting up {description} in {self.env}", file=sys.stderr, flush=True)
                    stage()
                    stamp.touch()

    def find_micromamba(self) -> str:
        if found := shutil.which("micromamba"):
            return found
        tools = self.home / "micromamba"
        shutil.rmtree(tools, ignore_errors=True)
        install_with_pip(sys.executable, "--target", tools / "rattler", RATTLER)
        run_command(sys.executable, "-c", FETCH_MICROMAMBA, tools, PYTHONPATH=tools / "rattler")
        return str(tools / "bin/micromamba")

    def create_conda_prefix(self, prefix: Path, *packages: object) -> None:
        shutil.rmtree(prefix, ignore_errors=True)
        cache = self.home / "conda"
        options = [
            "--root-prefix",
            cache,
            "--prefix",
            prefix,
            "--override-channels",
            "-c",
            "conda-forge",
        ]
        run_command(self.find_micromamba(), "create", "--yes", "--quiet", *options, *packages)
        for path in [
            cache,
            *(path for pattern in UNUSED_PATTERNS for path in prefix.glob(pattern)),
        ]:
            delete_path(path)

    def install_conda_packages(self) -> None:
        self.create_conda_prefix(self.env, "--file", CHECKOUT / "environment.yml")

    def install_wheels(self) -> None:
        # pip takes a half-unpacked wheel for an installed one, so a second try starts clean.
        started = self.env / ".pip-started"
        if started.exists():
            self.install_conda_packages()
            (self.env / ".conda-done").touch()
        started.touch()
        install_with_pip(self.python, "-r", CHECKOUT / "requirements.txt")
        for path in (self.env / ROBOTS).iterdir():
            if path.name != "baxter_description":
                delete_path(path)
        command = self.env / "bin/baxter-drl"
        command.write_text('#!/bin/sh\nexec "$(dirname "$0")/python" -P -m baxter_drl.cli "$@"\n')
        command.chmod(0o755)

    def install_training_packages(self) -> None:
        """They get a prefix of their own, so that a second try can start clean."""
        self.training_link.unlink(missing_ok=True)
        if shutil.which("nvidia-smi"):
            shutil.rmtree(self.training, ignore_errors=True)
            packages = [TORCH]
        else:
            self.install_cpu_torch()
            packages = []
        directory = self.training / f"lib/{PYTHON}/site-packages"
        directory.mkdir(parents=True, exist_ok=True)
        self.training_link.write_text(f"{directory}\n")
        requirements = ["-r", CHECKOUT / "requirements-training.txt", *packages]
        install_with_pip(self.python, "--prefix", self.training, *requirements)

    def install_cpu_torch(self) -> None:
        """It needs another protobuf than Gazebo, so the two share no prefix and no process."""
        self.create_conda_prefix(self.training, PYTHON.replace("python", "python="), CPU_TORCH)
        for path in [*self.training.glob("bin/*"), *self.training.glob(f"lib/{PYTHON}/*")]:
            if path.name not in ("torch_shm_manager", "site-packages"):
                delete_path(path)
        for name in ("include", "share", f"lib/{PYTHON}/site-packages/numpy"):
            delete_path(self.training / name)
        for library in sorted(self.training.glob("lib/lib*.so*")):
            # The loader searches only beside the interpreter's own libraries.
            if not os.path.lexists(link := self.env / "lib" / library.name):
                link.symlink_to(library)
        # torch needs both names. With two runtimes, their threads would spin against each other.
        for name in ("libomp.so", "libgomp.so.1"):
            (self.env / "lib" / name).unlink()
        shutil.copy(self.training / "lib/libomp.so", self.env / "lib")
        (self.env / "lib/libgomp.so.1").symlink_to("libomp.so")

    def build_messages(self) -> None:
        shutil.rmtree(self.messages, ignore_errors=True)
        # Built from a copy, because rosidl cannot handle a space in the checkout's path.
        source = shutil.copytree(CHECKOUT / "interfaces", self.messages / "source")
        run_command(
            *["colcon", "--log-base", self.messages / "log", "build", "--merge-install"],
            *["--base-paths", source, "--build-base", self.messages / "build"],
            *["--install-base", self.messages / "install", "--cmake-args", "-Wno-dev"],
            *["--no-warn-unused-cli", "-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={self.python}"],
            f"-DCMAKE_PROJECT_INCLUDE={source / 'wheel_includes.cmake'}",
            PATH=f"{self.env / 'bin'}:{os.environ['PATH']}",
            AMENT_PREFIX_PATH=self.env,
            # colcon's default adds a load limit, which the earlier stages have already reached.
            MAKEFLAGS=f"-j{len(os.sched_getaffinity(0))}",
        )
        shutil.rmtree(self.messages / "build")

    def format_activation(self) -> str:
        install = self.messages / "install"
        variables = {
            "PATH": f"{self.env / 'bin'}:{self.training / 'bin'}:{os.environ['PATH']}",
            "CONDA_PREFIX": self.env,
            "AMENT_PREFIX_PATH": f"{install}:{self.env}",
            "PYTHONPATH": f"{CHECKOUT}:{next(install.glob('lib/python*/site-packages'))}",
            "LD_LIBRARY_PATH": install / "lib",
            "OGRE2_RESOURCE_PATH": self.env / "lib/OGRE-Next",
            "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        }
        return "\n".join(f"export {k}={shlex.quote(str(v))}" for k, v in variables.items())


def main() -> None:
    home = Path(sys.argv[1]).absolute()
    if " " in str(home):
        sys.exit(f"./run cannot build under '{home}': set BAXTER_DRL_HOME to a path with no space")
    set_up = SetUp(home)
    try:
        set_up.run_missing_stages(may_train(sys.argv[2:]))
    except KeyboardInterrupt:
        sys.exit("The set-up was interrupted. The next ./run finishes it.")
    except OSError as error:
        sys.exit(f"The set-up failed: {error}\nThe next ./run continues from this stage.")
    print(set_up.format_activation())


if __name__ == "__main__":
    main()
