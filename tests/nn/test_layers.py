import numpy as np
import pytest

from helpers import nn


def test_affine_by_hand():
    layer = nn.Affine(np.array([[1, 2, 3], [4, 5, 6]]), np.array([10, 20, 30]))
    assert layer.forward(np.array([[1.0, -1.0]])).tolist() == [[7, 17, 27]]


def test_activations_by_hand_and_at_extremes():
    x = np.array([-1000, 0, np.log(3), 1000])
    with np.errstate(all="raise"):
        np.testing.assert_allclose(nn.Sigmoid().forward(x), [0, 0.5, 0.75, 1])
        np.testing.assert_allclose(nn.Tanh().forward(x), [-1, 0, 0.8, 1])
        np.testing.assert_allclose(nn.ReLU().forward(x), [0, 0, np.log(3), 1000])


def test_an_array_is_copied_and_a_parameter_is_shared_and_listed_once():
    W, b = nn.Parameter(np.eye(2)), np.zeros(2)
    model = nn.Sequential(nn.Affine(W, b), nn.Affine(W, b))
    b += 1
    assert list(model.named_parameters()) == ["layers[0].W", "layers[0].b", "layers[1].b"]
    assert model.layers[1].W is W
    assert model.layers[0].b.value.tolist() == [0, 0]


def test_wrong_shapes_name_both_shapes():
    with pytest.raises(ValueError, match=r"b must have shape \(3,\), but has shape \(1,\)"):
        nn.Affine(np.ones((2, 3)), np.ones(1))
    with pytest.raises(ValueError, match=r"x must have shape \(..., 2\), but has shape \(2, 4\)"):
        nn.Affine(np.ones((2, 3)), np.ones(3)).forward(np.ones((2, 4)))


def test_he_weights_keep_the_mean_square_through_relu(rng):
    h = np.maximum(rng.normal(size=(200, 300)) @ nn.he_normal(300, 400, rng), 0)
    assert np.mean(h**2) == pytest.approx(1, abs=0.05)


def test_dropout_keeps_the_mean_and_is_on_only_while_training(rng):
    model, x = nn.Sequential(nn.Dropout(0.75, rng)), np.ones((100, 200), np.float32)
    with model.training():
        y = model.forward(x)
    assert (y.dtype, set(y.ravel())) == (np.float32, {0, 4})
    assert y.mean() == pytest.approx(1, abs=0.05)
    assert np.array_equal(model.forward(x), x)


def test_embedding_adds_up_repeated_ids():
    layer = nn.Embedding(np.array([[1], [2], [3]]))
    assert layer.forward(np.array([2, 0, 2])).tolist() == [[3], [1], [3]]
    layer.backward(np.array([[10], [20], [30]]))
    assert layer.W.grad.tolist() == [[20], [0], [40]]
