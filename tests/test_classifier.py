import numpy as np
import pytest

from helpers import nn
from helpers.classifier import Classifier

# Format version 1, spelt out. Readers have files like this, so it must always load.
VERSION_1 = {
    "format_version": 1,
    "W1": [[1.0, -1.0]],
    "b1": [0.0, 0.0],
    "W2": [[np.log(3), 0.0], [0.0, 1.0]],
    "b2": [0.0, 0.0],
    "mean": [10.0],
    "scale": [2.0],
    "names": '{"columns": {"size": []}, "classes": ["big", "small"]}',
}


def test_version_1_loads(tmp_path):
    np.savez(tmp_path / "m.npz", **VERSION_1)
    model = Classifier.load(tmp_path / "m.npz")
    np.testing.assert_allclose(
        model.probabilities(np.array([[12.0], [np.nan]])), [[0.75, 0.25], [np.nan] * 2]
    )
    assert (model.columns, model.class_names) == ({"size": []}, ["big", "small"])


def test_round_trip(tmp_path, rng):
    network, x = nn.TwoLayerNet(3, 4, 2, rng, nn.ReLU), rng.normal(size=(5, 3))
    model = Classifier(network, x[0], x[1], {"色": ["赤", "青"], "a": []}, ["猫", "$x$"])
    model.save(tmp_path / "model")
    loaded = Classifier.load(tmp_path / "model")
    assert np.array_equal(loaded.probabilities(x), model.probabilities(x))
    assert (list(loaded.columns.items()), loaded.class_names) == (
        list(model.columns.items()),
        ["猫", "$x$"],
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 2}, "version 2: upgrade"), ({"names": {"a": "pickle"}}, "not a saved")],
)
def test_other_files_are_refused(change, message, tmp_path):
    np.savez(tmp_path / "m.npz", **VERSION_1 | change)
    with pytest.raises(ValueError, match=message):
        Classifier.load(tmp_path / "m.npz")


def test_a_network_that_would_load_as_another_is_refused(rng):
    with pytest.raises(ValueError, match="Affine, ReLU, Affine"):
        Classifier(nn.TwoLayerNet(1, 2, 2, rng), np.zeros(1), np.ones(1), {"a": []}, ["x", "y"])
