from pathlib import Path

from setuptools import find_packages, setup

SHARE_DIRECTORIES = ("config", "launch", "policies", "urdf", "worlds")
# For the ROS 1 link, and for reading bags without ROS.
SHARE_DIRECTORIES += ("interfaces/baxter_core_msgs/msg", "interfaces/baxter_core_msgs/srv")
SHARE_DIRECTORIES += ("interfaces/baxter_drl_msgs/msg",)


def list_files(directory):
    return sorted(str(path) for path in Path(directory).iterdir() if path.is_file())


setup(
    name="baxter_drl",
    version="0.1.0",
    description="Two-arm assembly for Baxter, learnt from its hand cameras and joint angles",
    license="BSD-3-Clause",
    python_requires=">=3.11",
    packages=find_packages(include=["baxter_drl*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/baxter_drl"]),
        ("share/baxter_drl", ["package.xml"]),
        *(
            (f"share/baxter_drl/{directory}", list_files(directory))
            for directory in SHARE_DIRECTORIES
        ),
        # ROS looks for nodes in lib/, which leaves bin/ and the PATH to baxter-drl.
        ("lib/baxter_drl", [name for name in list_files("scripts") if name != "scripts/node"]),
    ],
    package_data={"baxter_drl.report": ["*.html"]},
    entry_points={"console_scripts": ["baxter-drl = baxter_drl.cli.main:main"]},
    extras_require={"ray": ["ray>=2.40"]},
    install_requires=[
        "av>=14",
        "example-robot-data>=6",
        "gymnasium>=1.0",
        "jinja2>=3.1",
        "lxml>=5",  # this and networkx are for trimesh, to read 3MF files
        "manifold3d>=4",
        "matplotlib>=3.6",
        "mcap>=1.7",
        "mujoco>=4.2",
        "networkx>=3",
        "numpy>=1.26",
        "onnx>=1.17",
        "onnxruntime>=1.20",
        "opencv-python-headless>=4.8",
        "pillow>=10",
        "pyarrow>=17",
        "pycollada>=0.8",
        "pydantic>=2.7",
        "rosbags>=0.11.11",
        "ruamel.yaml>=0.18",
        "safetensors>=0.4",
        "scipy>=1.11",
        "tensorboard>=2.18",
        "torch>=2.9",
        "tqdm>=4.66",
        "trimesh>=4.6",
        "viser>=1.1",
        "websockets>=15",
        "xacro>=2.1",
        "zstandard>=0.22",
    ],
)
