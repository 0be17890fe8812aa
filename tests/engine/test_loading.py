import json
import random

import jsonschema
import numpy as np
import pytest
from helpers import AND, CASES, neuron
from hypothesis import example, given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.files.bundled import bundled_path, course
from deltastep.engine.files.reading.schema import json_schema
from deltastep.engine.files.reading.text import encoding_of

CLEAN = """\
title: Café
layers:
  - units: 1
    activation: leaky_relu
    weights: [[0.5, -0.25]]
train:
  rate: 0.05
  epochs: 1000
data:
  - {x: [1, 2], target: 0.5}
  - {x: [1, 0], target: 2.5}
"""


def loaded(folder, text, *settings, encoding="utf-8"):
    (folder / "s.yaml").write_bytes(text.encode(encoding))
    return load("s.yaml", settings)


def refusal(folder, text, *settings):
    with pytest.raises(InputError) as caught:
        loaded(folder, text, *settings)
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CLEAN, encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *((CLEAN.replace(old, new), "utf-8") for old, new in [
            ("\n", "\r\n"), ("\n", "\r"), ("\n", "\n\n"), ("  ", "\t"), ("  ", "\u00a0 "), ("-0.25", "−1/4"),
            ("rate: 0.05", "Rate: 0,05"), ("leaky_relu", "Leaky-ReLU"), ("1000", "1,000"), ("0.05", "5e-2"),
            ("[[0.5, -0.25]]", "[.5, -.25]"), ("train:", "test:\ntrain:"),
        ]),
    ],
)  # fmt: skip
def test_files_as_people_save_them(folder, text, encoding):
    scenario = loaded(folder, text, encoding=encoding)
    assert scenario.title == "Café"
    assert dict(Timeline(scenario)[-1]) == dict(Timeline(loaded(folder, CLEAN))[-1])


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("rate:", "rat:", 7, "Unknown key 'rat'. Did you mean 'rate'?"),
        ("rate:", "learning_rate:", 7, "Did you mean 'rate'?"),
        ("title: Café", "epochs: 3", 1, "belongs under 'train'"),
        ("  rate: 0.05\n", "", 6, "'rate' is missing"),
        ("epochs: 1000", "rate: 1", 8, "given twice; the first is on line 7"),
        ("rate: 0.05", "rate:0.05", 7, "space after the colon"),
        ("rate: 0.05", "rate = 0.05", 7, "colon in place of ="),
        ("target: 2.5", "target:2.5", 11, "space after the colon"),
        ("1000", "1.000", 8, "could mean 1000 or 1"),
        ("0.05", ".nan", 7, "not a finite number"),
        ("0.05", "-1", 7, "0 or more."),
        ("1000", "2.5", 8, "not a whole number"),
        ("1000", "1e12", 8, "limit of 10^12"),
        ("leaky_relu", "sigmod", 4, "Did you mean 'sigmoid'?"),
        ("leaky_relu", "softmax", 4, "two or more units"),
        ("0.5, -0.25", "0.5", 5, "1 weight for 2 inputs"),
        ("[1, 0]", "[1, 0, 3]", 11, "3 numbers for 2 inputs"),
        ("[1, 0]", "[0,5, 1,5]", 11, "For a decimal write 0.5"),
        ("target: 2.5", "target: 2,5", 11, "For a decimal write 2.5"),
        ("target: 0.5}", "target: 0.5", 10, "closing '}'"),
        ("title: Café", "format: 2\nnovel: 1", 1, "Upgrade deltastep"),
        ("title: Café", "inputs: [a, b]", 1, "'b' already names another value"),
        ("title: Café", "features: {f: 1 / x2}", 1, "not a finite number on data row 2"),
        ("title: Café", "breakpoints: [w3 > 0]", 1, "the weights are w1 to w2"),
        ("title: Café", "edits: [{after: 1, set: {data.9.target: 1}}]", 1, "no row 9"),
        ("units: 1", "units: 500000", 2, "limit is 1,000,000"),
        ("1000", "1\n  loss: cross_entropy", 9, "needs softmax or sigmoid"),
        ("Café", "[" * 10_000, 1, "more than 20 levels"),
    ],
)
def test_a_fault_is_told_with_its_line(folder, old, new, line, cause):
    message = refusal(folder, CLEAN.replace(old, new))
    assert any(
        each.startswith(f"s.yaml, line {line}: ") and cause in each for each in message.splitlines()
    ), message


def test_all_faults_are_told_in_one_go(folder):
    text = (
        CLEAN.replace("rate:", "rat:").replace("0.5, -0.25", "0.5").replace("2.5", ".inf") + "title: Twice\n"
    )
    assert [each.split(":")[0][-2:].strip() for each in refusal(folder, text).splitlines()] == [
        "5",
        "7",
        "11",
        "12",
    ]


def test_size_limits(folder):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 20}]\n" for n in range(1, 12))
    assert "aliases expanded" in refusal(folder, bomb)
    assert "at most 2 MB" in refusal(folder, CLEAN + "#" * 2_000_000)
    with (folder / "big.csv").open("wb") as stream:
        stream.truncate(200_000_001)
    assert "at most 200 MB" in refusal(folder, CLEAN, "data={file: big.csv}")


def test_settings(folder):
    scenario = loaded(folder, CLEAN, "train.rate=1/4", "layers.1.weights=[[1, 2]]", "data.2.target=7")
    assert (scenario.train.rate, Timeline(scenario)[0]["w2"], scenario.data.targets[1, 0]) == (0.25, 2, 7)
    assert (
        refusal(folder, CLEAN, "train.rat=1") == "--set train.rat=1: Unknown key 'rat'. Did you mean 'rate'?"
    )
    assert "Count from 1" in refusal(folder, CLEAN, "layers.0.units=1")


def test_json_and_arrays_load_like_yaml(folder):
    spec = neuron(AND)
    with_arrays = neuron([{"x": np.array(row["x"]), "target": np.float32(row["target"])} for row in AND])
    ends = [
        dict(Timeline(each)[-1]) for each in (load(spec), load(with_arrays), loaded(folder, json.dumps(spec)))
    ]
    assert ends[0] == ends[1] == ends[2]


@given(
    st.text(st.characters(categories=["L", "Sm", "P"]), min_size=1, max_size=6),
    st.sampled_from(["utf-8", "utf-16"]),
)
@example("−1", "utf-8")
@example("Δw", "utf-8")
def test_unicode_is_never_taken_for_windows_text(word, encoding):
    raw = f"title: w is {word}".encode(encoding)
    assert raw.decode(encoding_of(raw, "")) == f"title: w is {word}"


def test_control_characters_are_removed(folder):
    assert loaded(folder, CLEAN.replace("Café", '"\\e[31m[/x]\x07\\u202e"')).title == "[31m[/x]"


@pytest.mark.parametrize("path", [*map(bundled_path, course()), *CASES], ids=lambda path: path.stem)
def test_the_json_schema_accepts_good_files_and_no_unknown_key(path):
    document = json.loads(json.dumps(YAML(typ="safe").load(path)))
    validator = jsonschema.Draft202012Validator(json_schema())
    validator.validate(document)
    assert not validator.is_valid(document | {"tilte": "x"})


JUNK = [
    "[",
    "]",
    "{",
    "}",
    ":",
    ": ",
    ",",
    "-",
    "\n",
    "\t",
    "*a",
    "&a ",
    "!!x ",
    "?",
    "~",
    "0",
    "-1",
    "1e308",
    "9" * 30,
]
JUNK += [
    "[]",
    "{}",
    "[[]]",
    "none",
    "all",
    "x1",
    "w1",
    "true",
    "'",
    '"',
    "\x00",
    "漢",
    "<<: ",
    "---\n",
    "{a: 1}",
]


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        words = text.split(" ")
        place = rng.randrange(len(words))
        words[place] = rng.choice(
            [rng.choice(JUNK), rng.choice(words), rng.choice(JUNK) + words[place][-1:], ""]
        )
        text = " ".join(words)
    return text


@pytest.mark.parametrize("seed", range(8))
def test_a_damaged_file_runs_or_is_refused_clearly(folder, seed):
    rng, refused = random.Random(seed), 0
    for path in rng.choices([*map(bundled_path, course()), *CASES], k=60):
        try:
            assert Timeline(loaded(folder, mutated(path.read_text("utf-8"), rng))).nearest(3)["update"] > 0
        except InputError as error:
            assert all(problem.file and problem.line for problem in error.problems), error
            refused += 1
    assert 0 < refused < 60
