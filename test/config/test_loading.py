import pytest
from hypothesis import given
from hypothesis import strategies as st

from baxter_drl.config.loading import MAX_BYTES, load_config
from baxter_drl.errors import UserError

CLEAN = "task:\n  level: tight\n  limits: {hand_speed: 0.125}\n"


def load_content(tmp_path, content, **options):
    path = tmp_path / "my cell.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(path, **options)


def test_a_file_changes_only_its_own_keys(tmp_path, task):
    loaded = load_content(tmp_path, CLEAN).task
    assert (loaded.level, loaded.limits.hand_speed) == ("tight", 0.125)
    assert loaded.limits.look_ahead == task.limits.look_ahead


def test_options_outrank_the_file(tmp_path):
    config = load_content(tmp_path, CLEAN + "training: {minutes: 3}", level="loose", steps=500)
    assert (config.task.level, config.training.steps) == ("loose", 500)
    assert config.training.minutes is None


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("0.125", "125e-3"),
        CLEAN.replace("0.125", "'0.125'"),
        CLEAN.upper(),
        CLEAN + "version: '1'",
        "---\n# my cell\n" + CLEAN + "training:\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same(tmp_path, saved):
    assert load_content(tmp_path, saved) == load_content(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("task: {rewrad: {}}", "task: unknown key 'rewrad': did you mean 'reward'"),
        ("task: {limits: {hand_speed: -1}}", "task.limits.hand_speed: should be greater than 0"),
        ("task: {limits: {hand_speed: .nan}}", "task.limits.hand_speed: should be a finite"),
        ("task: {max_steps: true}", "'max_steps' is no boolean"),
        ("task: {level: hard}", "task.level: should be 'loose', 'standard' or 'tight'"),
        ("task: {assembly: {depth: 0.05}}", "make assembly.depth smaller"),
        ("task: {peg: {start: {centre: [2, 0]}}}", "move peg.start onto the table"),
        ("task: {peg: {grasp: {width: 0.03}}}", "task.peg: grasp.point must lie in a box"),
        ("training: {batch: 5000}", "make round_steps at least as large as batch"),
        ("version: 3", "version: should be 2"),
        ("task: {level: loose, LEVEL: tight}", "'level' is there twice"),
        ("task:\n  level: loose\n  level: tight", "line 3"),
        ("task:\n\tlevel: loose", "line 2"),
        ("", "is empty"),
        ("- 1", "expected keys"),
        ("task: !!python/object/apply:os.getcwd []", "line 1"),
        (b"task: {level: \xff}", "save it as UTF-8"),
        ("#" * (MAX_BYTES + 1), "at most 1,000,000 bytes"),
        ("a: &a [1, 1, 1, 1]\nb: &b [*a, *b]", "at most|not readable"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named_with_its_file(tmp_path, content, message):
    with pytest.raises(UserError, match=message) as error:
        load_content(tmp_path, content)
    assert "my cell.yaml" in str(error.value)
    assert "\n" not in str(error.value)


def test_a_resolved_configuration_reads_back_the_same(tmp_path):
    config = load_content(tmp_path, CLEAN, seed=7)
    assert load_content(tmp_path, config.format_yaml()) == config


_PIECES = ["task", "level", "reward", "finish", "training", "steps", ": ", "\n", "  ", "{", "}"]
_PIECES += ["[", "]", ",", "1", "-1e9", "null", "tight", "&a ", "*a", "2027-13-45", "? ", "!!int "]


@given(pieces=st.lists(st.sampled_from(_PIECES), max_size=14))
def test_any_text_is_loaded_or_refused_in_one_line(tmp_path_factory, pieces):
    try:
        assert load_content(tmp_path_factory.getbasetemp(), "".join(pieces)).version == 2
    except UserError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize("value", ["2027-13-45", "!!int x"])
def test_a_value_that_yaml_cannot_build_is_refused(tmp_path, value):
    with pytest.raises(UserError, match=r"my cell\.yaml"):
        load_content(tmp_path, f"training: {{seed: {value}}}")
