"""Settings applied to a loaded scenario, and the scaling of typed rows."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import neuron, random_scenario

from deltastep.engine import InputError, Timeline, load
from deltastep.engine.analysis.predictions import read_input
from deltastep.engine.files.loading import with_settings
from deltastep.engine.model.parts import Edit

ROWS = [{"x": [1, 100], "target": 1}, {"x": [3, 500], "target": 2}]


@pytest.mark.parametrize("seed", range(20))
def test_settings_after_loading_equal_settings_while_loading(seed):
    spec = random_scenario(seed)
    settings = ["scale=minmax", "data.1.x.1=0.25", "layers.1.weights={normal: 1}", "train.rate=0.02"]
    later = with_settings(with_settings(load(spec, settings[:1]), settings[1:2]), settings[2:])
    assert dict(Timeline(later)[-1]) == dict(Timeline(load(spec, settings))[-1])


def test_changes_made_in_code_are_kept():
    edits = (Edit(1, "w1", 1e-20), Edit(2, "data.1.target", 0.1))
    scenario = Timeline(load(neuron(ROWS)).with_training(epochs=3)).edited(edits).scenario
    changed = with_settings(scenario, ["train.rate=0.5"])
    assert (changed.edits, changed.train.epochs, changed.train.rate) == (edits, 3, 0.5)


def test_every_training_setting_that_was_changed_in_code_is_kept():
    adam = {"train.optimizer": "adam"}
    others = {"train.betas": [0.5, 0.6], "train.eps": 1e-20, "train.schedule": {"every": 2, "times": 0.5}}
    others |= {"train.freeze": ["w1", "b"], "train.until": "-w1 > 3", "train.decay_biases": True}
    plain = load(neuron(ROWS), adam)
    unusual = load(neuron(ROWS), adam | others)
    for scenario, wanted in ((plain, unusual), (unusual, plain)):
        assert with_settings(replace(scenario, train=wanted.train), ["title=Other"]).train == wanted.train


def test_typed_rows_are_scaled_on_the_training_rows():
    spec = neuron(ROWS) | {"scale": "standard", "test": [{"x": [4, 300]}], "features": {"p": "x1 * x2"}}
    scenario = load(spec)
    assert scenario.data.x.tolist() == [[-1, -1, 1], [1, 1, 1]]
    assert scenario.data.targets.tolist() == [[1], [2]]
    assert scenario.test.x.tolist() == [[2, 0, 0]]
    assert read_input(scenario, "4, 300").tolist() == [2, 0]


def test_a_data_file_is_scaled_by_its_own_key_and_read_once(folder):
    (folder / "rows.csv").write_text("a,y\n10,1\n30,5\n")
    spec = neuron({"file": "rows.csv"})
    with pytest.raises(InputError, match=r"write it as data\.scale"):
        load(spec, ["scale=standard"])
    scenario = load(spec)
    (folder / "rows.csv").unlink()
    assert np.array_equal(with_settings(scenario, ["data.scale=standard"]).data.x, [[-1], [1]])
