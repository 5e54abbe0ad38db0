import pytest

from baxter_drl.config.loading import load_config
from baxter_drl.config.saving import update_config_file
from baxter_drl.errors import UserError

HEIGHT = {"task": {"table": {"height": -0.2}}}


@pytest.mark.parametrize(
    "content", [None, b"", b"# mine\n", b"# mine\ntask:\n", b"\xef\xbb\xbf# mine\r\ntask: {}\r\n"]
)
def test_a_missing_or_empty_file_gets_the_value(tmp_path, content):
    path = tmp_path / "my cell.yaml"
    if content is not None:
        path.write_bytes(content)
    update_config_file(path, HEIGHT)
    assert load_config(path).task.table.height == -0.2


def test_other_keys_and_comments_stay(tmp_path):
    path = tmp_path / "cell.yaml"
    path.write_text("# lab 3\nTask:\n  level: tight  # hard\n  Table: {Height: 0, size: [1, 2]}\n")
    update_config_file(path, HEIGHT)
    task = load_config(path).task
    assert (task.level, task.table.height, task.table.size) == ("tight", -0.2, (1, 2))
    assert "# lab 3" in path.read_text()
    assert "# hard" in path.read_text()


def test_an_impossible_value_leaves_the_file_as_it_was(tmp_path):
    path = tmp_path / "cell.yaml"
    path.write_text("task: {level: tight}\n")
    with pytest.raises(UserError, match=r"task\.table\.height"):
        update_config_file(path, {"task": {"table": {"height": 9}}})
    assert path.read_text() == "task: {level: tight}\n"
