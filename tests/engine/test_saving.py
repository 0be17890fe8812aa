import json
import os
import random
import re
import warnings
from dataclasses import dataclass, replace

import pytest
from helpers import AND, TESTS, neuron
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from styled_yaml import Style

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.common.expression import condition
from deltastep.engine.files import saving
from deltastep.engine.files.bundled import bundled_path, course
from deltastep.engine.files.reading import tree
from deltastep.engine.files.saving import WouldOverwrite, path_from, save
from deltastep.engine.files.writing.comparing import first_difference
from deltastep.engine.files.writing.splicing import spliced
from deltastep.engine.model.parts import Edit, Training

SEEDS = st.integers(0, 10**6)
EDIT = Edit(1, "w1", 0.25)


def fault(name):
    return (TESTS / "faults" / "save" / name).read_text("utf-8")


def saved(folder, raw, options=(), change=lambda scenario: scenario):
    path = folder / "mine.yaml"
    path.write_bytes(raw)
    save(change(load(path, options)), path)
    return path.read_bytes()


def saved_text(folder, text, options=(), **parts):
    return saved(folder, text.encode(), options, lambda scenario: replace(scenario, **parts)).decode()


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(item in rest for item in part)


def test_a_change_does_not_leak_through_an_alias(folder):
    text = fault("alias.yaml")
    rows = "test:\n  - {x: [0, 1], target: 0.5}\n  - {x: [1, 0], target: 2.5}"
    assert saved_text(folder, text, ["data.1.target=9"]) == text.replace("0.5}", "9}").replace(
        "test: *rows", rows
    )
    assert Timeline(load("mine.yaml"))[-1]["test_mse"] == pytest.approx(5.718, abs=5e-4)


MERGED = """layers:
  - &a {units: 2, activation: tanh}
  - &b {units: 3, bias: 1}
  - <<: [*a, *b]  # both
  - {<<: *a, units: 1}
train: {rate: 0.1, epochs: 2}
data: [{x: 1, target: 1}]
"""


@pytest.mark.parametrize(
    ("setting", "changes"),
    [
        ("layers.3.bias=2", {"# both\n": "# both\n    bias: 2\n"}),
        ("layers.2.units=5", {"units: 3": "units: 5"}),
        ("layers.1.units=4", {"units: 2": "units: 4", "# both\n": "# both\n    units: 2\n"}),
        ("layers.4.activation=", {"<<: *a, ": ""}),
    ],
)
def test_a_change_does_not_leak_through_a_merge(folder, setting, changes):
    expected = MERGED
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert saved_text(folder, MERGED, [setting]) == expected


def test_undoing_the_only_edit_keeps_the_comment_below_it(folder):
    text = fault("comment.yaml")
    assert saved_text(folder, text, edits=()) == text.replace("edits:\n  - {after: 1, set: {w1: 0.5}}\n", "")


def test_untouched_values_keep_their_spelling(folder):
    text = fault("digits.yaml").replace("units: 1,", "units: 1, shared_bias: True,") + "title: Null\n"
    assert saved_text(folder, text, ["train.rate=0.1"]) == text.replace("0.05", "0.1")


@pytest.mark.parametrize(
    ("name", "after", "added"),
    [
        ("indent.yaml", "2.5}\n", "  edits:\n    - {after: 1, set: {w1: 0.25}}\n"),
        ("trail.yaml", "2.5}\n", "edits:\n  - {after: 1, set: {w1: 0.25}}\n"),
        ("dated.yaml", '"target":1}]', ',"edits": [{"after": 1, "set": {"w1": 0.25}}]'),
    ],
)
def test_an_edit_is_added_in_the_manner_of_the_file(folder, name, after, added):
    text = fault(name)
    assert saved_text(folder, text, edits=(EDIT,)) == text.replace(after, after + added)


def test_a_lone_edit_and_a_lone_layer_keep_their_text(folder):
    text = "layers:\n  units: 1  # one\ntrain: {rate: 1, epochs: 2}\ndata: [{x: 1, target: 1}]\n"
    lone = "edits:\n  after: 0  # first\n  set: {W1: 1/2}\n"
    both = "edits:\n  - after: 0  # first\n    set: {W1: 1/2}\n  - {after: 1, set: {w1: 0.25}}\n"
    result = saved_text(folder, text + lone, ["layers.1.bias=2"], edits=(Edit(0, "w1", 0.5), EDIT))
    assert result == text.replace("one\n", "one\n  bias: 2\n") + both


@pytest.mark.parametrize(
    "text", [fault("dup.yaml") + "notes: {1: Why?}\n", json.dumps(neuron(AND, 0.05) | {"title": "😀"})]
)
def test_files_that_need_the_newer_parser(folder, text):
    assert saved_text(folder, text, ["train.rate=0.1"]) == text.replace("0.05", "0.1")


def test_a_character_that_the_encoding_lacks_is_escaped(folder):
    raw = ("# café, déjà vu\n" + fault("dup.yaml")).encode("cp1252")
    assert saved(folder, raw, ["title=Δw"]).startswith(raw)
    assert load("mine.yaml").title == "Δw"


@pytest.mark.parametrize("name", course())
def test_a_lesson_is_copied_byte_for_byte(folder, name):
    save(load(name), folder / "copy.yaml")
    assert (folder / "copy.yaml").read_bytes() == bundled_path(name).read_bytes()


def test_a_scenario_from_a_dictionary(folder):
    assert save(load(neuron(AND, rate=1 / 3)), folder / "new.yaml").train.rate == 1 / 3


def test_a_text_that_gives_another_scenario_is_not_saved(folder, monkeypatch):
    monkeypatch.setattr(saving, "spliced", lambda text, *_, **__: text.replace("2.5", "2.6"))
    with pytest.raises(InputError, match=r"another data\.targets"):
        saved_text(folder, fault("dup.yaml"))
    assert (folder / "mine.yaml").read_text("utf-8") == fault("dup.yaml")
    assert [path.name for path in folder.iterdir()] == ["mine.yaml"]


def test_the_comparison_covers_a_field_that_is_added_later():
    @dataclass(frozen=True)
    class Later(Training):
        warmup: int = 0

    one, other = (replace(load("mazur"), train=Later(0.5, 1, warmup=warmup)) for warmup in (0, 1))
    assert (first_difference(one, one), first_difference(one, other)) == (None, "train.warmup")


def test_a_change_on_disk_during_the_save_is_noticed(folder, monkeypatch):
    path = folder / "mine.yaml"
    path.write_text(fault("dup.yaml"), "utf-8")
    scenario = load(path)
    monkeypatch.setattr(saving, "first_difference", lambda *_: path.write_bytes(b"theirs") and None)
    with pytest.raises(WouldOverwrite):
        save(scenario, path, only_over=[scenario.source.raw])
    assert path.read_bytes() == b"theirs"


def test_a_data_file_on_another_drive_is_named_in_full(folder, monkeypatch):
    def refuse(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    monkeypatch.setattr(os.path, "relpath", refuse)
    assert path_from(folder / "sub", folder / "d.csv") == (folder / "d.csv").resolve().as_posix()


NETWORK = "layers: [{units: 1}]\ndata: [{x: 1, target: 1}]\n"
TRAIN = "train: {rate: 0.05, epochs: 5}\n"
PLAIN = NETWORK + TRAIN + "edits:\n  - {after: 0, set: {w1: 3}}\n"


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\n", 2),
        PLAIN.replace(" ", "\u00a0"),
        PLAIN.replace("0.05", "\u202a0.05\u202c"),
        PLAIN.replace("train:", "'Train' : !!map"),
        PLAIN + "about: |+\n  one\n  # two\n\n",
        PLAIN + "about: >-\n  one\n  two",
        "---\n--- &all\ntitle: 😀漢\n" + PLAIN,
        NETWORK + "? train\n: ? rate\n  : 0.05\n  epochs: 5\n",
        NETWORK + TRAIN + "edits:\n-\n  after: 0\n  set:\n    w1: 3\n",
        NETWORK + TRAIN + "edits: { after: 0, set: {'W1': 6/2} }  # alone\n",
        NETWORK + TRAIN + "edits:   # none yet\n",
    ],
)
def test_unusual_styles(folder, text):
    assert saved_text(folder, text, ["train.rate=0.07"]) == text.replace("0.05", "0.07")
    edits = (*load("mine.yaml").edits, EDIT)
    assert is_subsequence(text, saved_text(folder, text, ["train.momentum=0.5", "grid=1"], edits=edits))


# Random styles


def example():
    return {
        "title": "A title",
        "layers": [{"units": "2", "weights": [["1/3", "+.5"], ["1e-3", "0.50"]]}, {"units": "1"}],
        "edits": [{"after": "0", "set": {"W1": "1/2", "w2": "3"}}, {"after": "2", "set": {"rate": ".25"}}],
        "train": {"rate": "0.0625", "epochs": "4"},
        "breakpoints": ["MSE < 0.1", "w1>2"],
        "data": [{"x": ["0", "1"], "target": "0.875"}, {"x": ["1", "0"], "target": "2.5"}],
    }


def styled(seed, without=()):
    parts = [part for part in example().items() if part[0] not in without]
    random.Random(seed).shuffle(parts)
    style = Style(seed)
    return style.encoded(dict(parts)), style


def comments(raw, style):
    return re.findall(r"#[^\r\n]*", raw.decode(style.encoding))


def assert_same_manner(raw, result, style):
    text = result.decode(style.encoding)
    assert text.encode(style.encoding) == result
    assert comments(result, style) == comments(raw, style)
    if style.newline in raw.decode(style.encoding):
        assert set(re.findall(r"\r*\n|\r", text)) == {style.newline}
    if style.is_json:
        json.loads(text)


@given(SEEDS)
def test_a_setting_changes_its_number_and_no_other_byte(tmp_path_factory, seed):
    raw, style = styled(seed)
    result = saved(tmp_path_factory.mktemp("any"), raw, ["train.rate=0.125", "data.1.target=-4"])
    expected = re.sub("""['"]?0.0625['"]?""", "0.125", raw.decode(style.encoding))
    assert result == re.sub("""['"]?0.875['"]?""", "-4", expected).encode(style.encoding)


@given(SEEDS, st.sets(st.sampled_from(["edits", "breakpoints"])))
def test_new_work_only_adds_bytes(tmp_path_factory, seed, without):
    def add(scenario):
        point = condition("max(w1, w2) > 1", scenario.layout.spell)
        return replace(scenario, edits=(*scenario.edits, EDIT), breakpoints=(*scenario.breakpoints, point))

    raw, style = styled(seed, without)
    result = saved(tmp_path_factory.mktemp("any"), raw, ["train.momentum=0.5", "layers.2.bias=[1]"], add)
    assert is_subsequence(raw, result)
    assert_same_manner(raw, result, style)


@given(SEEDS, st.sets(st.integers(0, 2)), st.sets(st.integers(0, 1)))
def test_undone_work_only_removes_text(tmp_path_factory, seed, edits, breakpoints):
    def remove(scenario):
        return replace(
            scenario,
            edits=tuple(scenario.edits[place] for place in sorted(edits)),
            breakpoints=tuple(scenario.breakpoints[place] for place in sorted(breakpoints)),
        )

    raw, style = styled(seed)
    result = saved(tmp_path_factory.mktemp("any"), raw, change=remove)
    assert is_subsequence("".join(result.decode(style.encoding).split()), raw.decode(style.encoding))
    assert_same_manner(raw, result, style)


def random_tree(rng, depth=0):
    if depth and (depth > 3 or rng.random() < 0.4):
        return rng.choice(["a", "b c", "1", "2.5"])
    if depth and rng.random() < 0.5:
        return [random_tree(rng, depth + 1) for _ in range(rng.randint(1, 3))]
    return {key: random_tree(rng, depth + 1) for key in rng.sample("pqrs", rng.randint(1, 3))}


def mutated(rng, value):
    if isinstance(value, dict):
        kept = {key: mutated(rng, item) for key, item in value.items() if rng.random() < 0.85}
        value = kept | ({"z": random_tree(rng, 2)} if rng.random() < 0.2 else {})
    elif isinstance(value, list):
        value = [mutated(rng, item) for item in value if rng.random() < 0.85]
        if rng.random() < 0.2:
            value.insert(rng.randint(0, len(value)), random_tree(rng, 2))
    return rng.choice([random_tree(rng, 2), "x: #y, 'z'"]) if rng.random() < 0.1 else value


@settings(max_examples=300)
@given(SEEDS)
def test_any_tree_can_be_spliced_into_any_other(seed):
    rng = random.Random(seed)
    old = random_tree(rng)
    style = Style(seed)
    text = style.encoded(old).decode(style.encoding)
    wanted = {key: mutated(rng, value) for key, value in old.items()}
    result = spliced(text, wanted)
    assert tree.parse(result, "") == (wanted, [])
    assert sorted(re.findall("# note.*é", result)) == sorted(re.findall("# note.*é", text))


LINKED = """p: &one {q: &two [a, &three b], r: *three}
q:
  - &four
    <<: *one
    s: *two
  - {<<: [*four, *one], r: c}
  - *four
r: &one
  - *two
s: {<<: &five {p: *one}, q: *five}
"""


@settings(max_examples=200)
@given(SEEDS)
def test_another_reader_finds_no_leak_through_aliases_and_merges(seed):
    def read(text):
        return json.loads(json.dumps(YAML(typ="safe", pure=True).load(text)), parse_int=str, parse_float=str)

    rng = random.Random(seed)
    with warnings.catch_warnings(action="ignore"):  # an anchor is given twice, as YAML allows
        wanted = {key: mutated(rng, value) for key, value in read(LINKED).items()}
        assert read(spliced(LINKED, wanted)) == wanted
