import numpy as np
import pytest

from helpers import nn

N, T, D, H = 2, 5, 3, 4


@pytest.fixture
def weights(rng):
    return rng.normal(size=(D, H)), rng.normal(size=(H, H)), rng.normal(size=H)


def test_a_cell_uses_its_own_weights_by_hand():
    cell = nn.RNNCell(np.array([[2.0]]), np.array([[3.0]]), np.array([-8.0]))
    nn.RNNCell(np.array([[5.0]]), np.array([[7.0]]), np.array([1.0]))  # must not interfere
    assert cell.forward(np.array([[1.0]]), np.array([[2.0]])) == 0
    assert cell.backward(np.array([[1.0]])) == (2, 3)
    assert (cell.Wx.grad, cell.Wh.grad, cell.b.grad) == (1, 2, 1)


def test_a_bias_for_each_sample_is_refused(weights):
    with pytest.raises(ValueError, match=r"b must have shape \(4,\), but has shape \(2, 4\)"):
        nn.RNNCell(*weights[:2], np.zeros((N, H)))


def test_a_state_that_would_broadcast_is_refused(weights):
    with pytest.raises(ValueError, match="h_prev must have shape"):
        nn.RNNCell(*weights).forward(np.ones((N, D)), np.ones((1, H)))
    with pytest.raises(ValueError, match="h0 must have shape"):
        nn.RNN(*weights).forward(np.ones((N, T, D)), np.ones(H))


def test_a_cell_reused_over_time_refuses_to_go_back_twice(weights):
    cell, x = nn.RNNCell(*weights), np.ones((N, D))
    h = cell.forward(x, cell.forward(x, np.zeros((N, H))))
    _, dh = cell.backward(h)
    with pytest.raises(RuntimeError, match="share its Parameters"):
        cell.backward(dh)


def test_rnn_equals_cells_that_share_parameters_at_both_ends(weights, rng):
    xs, dhs = rng.normal(size=(N, T, D)), rng.normal(size=(N, T, H))
    h, dh = rng.normal(size=(2, N, H))
    rnn = nn.RNN(*weights)
    hs, dxs = rnn.forward(xs, h), rnn.backward(dhs, dh)

    shared = [nn.Parameter(array) for array in weights]
    cells = [nn.RNNCell(*shared) for _ in range(T)]
    for t in range(T):
        h = cells[t].forward(xs[:, t], h)
        np.testing.assert_allclose(hs[:, t], h)
    for t in reversed(range(T)):
        dx, dh = cells[t].backward(dh + dhs[:, t])
        np.testing.assert_allclose(dxs[:, t], dx)
    np.testing.assert_allclose(rnn.h_last, h)
    np.testing.assert_allclose(rnn.dh0, dh)
    for ours, theirs in zip(rnn.parameters(), shared, strict=True):
        np.testing.assert_allclose(ours.grad, theirs.grad)


def test_each_forward_starts_from_zero_unless_told(weights, rng):
    rnn, xs = nn.RNN(*weights), rng.normal(size=(N, T, D))
    first = rnn.forward(xs).copy()
    np.testing.assert_array_equal(rnn.forward(xs), first)
