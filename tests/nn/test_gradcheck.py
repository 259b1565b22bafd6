"""The gradient check has to be able to fail."""

import numpy as np
import pytest

from helpers import nn


class Scale(nn.Layer):
    def __init__(self, spoil):
        self.w, self.spoil = nn.Parameter(np.array([1, 2, 3], np.float32)), spoil

    def forward(self, x):
        self.x = x
        return x * self.w.value

    def backward(self, dy):
        self.w.grad += (dy * self.x).sum(axis=0)
        return self.spoil(dy * self.w.value)


@pytest.mark.parametrize(
    "spoil",
    [
        np.negative,
        np.transpose,
        np.zeros_like,
        lambda d: d * 1.001,
        lambda d: d * np.nan,
        lambda d: None,
    ],
)
def test_it_names_the_wrong_array_only(spoil, rng):
    report = nn.check_gradients(Scale(spoil), rng.normal(size=(2, 3)))
    assert not report
    assert report.wrong == ["x"]


def test_it_prints_a_row_for_each_array_and_leaves_the_layer_alone(rng):
    layer = Scale(np.positive)
    layer.w.grad += 7
    report = nn.check_gradients(layer, rng.normal(size=(2, 3)).astype(np.float32))
    assert repr(report) == "w  (3,)    ok\nx  (2, 3)  ok"
    assert layer.w.value.dtype == np.float32
    assert layer.w.grad.tolist() == [7, 7, 7]


def test_numerical_gradient_by_hand():
    x = np.array([1.0, -2.0])
    np.testing.assert_allclose(nn.numerical_gradient(lambda: np.sum(x**3), x), [3, 12])
    assert x.tolist() == [1, -2]
    with pytest.raises(ValueError, match="float64"):
        nn.numerical_gradient(lambda: 0.0, np.array([1, 2]))
