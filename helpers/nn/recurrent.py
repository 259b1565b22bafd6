"""The plain recurrent network: one step, and a whole sequence."""

import numpy as np

from helpers.arrays import Array, check_shape
from helpers.nn.base import Layer, Parameter, as_parameter


class _Recurrent(Layer):
    """Holds Wx (D, H), Wh (H, H) and b (H,)."""

    def __init__(self, Wx: Array | Parameter, Wh: Array | Parameter, b: Array | Parameter) -> None:
        self.Wx, self.Wh, self.b = as_parameter(Wx), as_parameter(Wh), as_parameter(b)
        check_shape("Wx", self.Wx.value, ("D", "H"))
        H = self.Wx.value.shape[1]
        check_shape("Wh", self.Wh.value, (H, H))
        check_shape("b", self.b.value, (H,))

    def _add_gradients(self, x: Array, h_prev: Array, da: Array) -> Array:
        """Add to the three `grad`s, given rows of da, the gradient inside the tanh. Return dx."""
        self.Wx.grad += x.T @ da
        self.Wh.grad += h_prev.T @ da
        self.b.grad += da.sum(axis=0)
        return da @ self.Wx.value.T


class RNNCell(_Recurrent):
    """One step: h = tanh(h_prev @ Wh + x @ Wx + b), with Wx (D, H), Wh (H, H) and b (H,)."""

    def forward(self, x: Array, h_prev: Array) -> Array:
        """Take x (N, D) and h_prev (N, H), and return h (N, H)."""
        D, H = self.Wx.value.shape
        check_shape("x", x, ("N", D))
        check_shape("h_prev", h_prev, (len(x), H))
        h: Array = np.tanh(h_prev @ self.Wh.value + x @ self.Wx.value + self.b.value)
        self.remember(h, x, h_prev)
        return h

    def backward(self, dh: Array) -> tuple[Array, Array]:
        """Take dh (N, H), and return (dx, dh_prev)."""
        h, x, h_prev = self.recall(dh)
        da = dh * (1 - h * h)
        return self._add_gradients(x, h_prev, da), da @ self.Wh.value.T


class RNN(_Recurrent):
    """`RNNCell` applied along a sequence, with every product that can leave the loop outside it."""

    h_last: Array  #: After `forward`: the final state, (N, H).
    dh0: Array  #: After `backward`: the gradient for the initial state, (N, H).

    def forward(self, xs: Array, h0: Array | None = None) -> Array:
        """Take xs (N, T, D) and a first state (N, H), zeros by default. Return hs (N, T, H)."""
        D, H = self.Wx.value.shape
        check_shape("xs", xs, ("N", "T", D))
        N, T, _ = xs.shape
        rows = xs.swapaxes(0, 1).reshape(T * N, D)  # time first, so that each step is one block
        from_input = (rows @ self.Wx.value).reshape(T, N, H)
        from_input += self.b.value

        states = np.zeros((T + 1, N, H), from_input.dtype)  # states[t] is the h_prev of step t
        if h0 is not None:
            check_shape("h0", h0, (N, H))
            states[0] = h0
        for t in range(T):
            np.tanh(states[t] @ self.Wh.value + from_input[t], out=states[t + 1])

        hs = states[1:].swapaxes(0, 1)
        self.h_last = states[-1].copy()
        self.remember(hs, rows, states)
        return hs

    def backward(self, dhs: Array, dh_last: Array | None = None) -> Array:
        """Take dhs (N, T, H) and any further gradient for `h_last`. Return dxs (N, T, D)."""
        _, rows, states = self.recall(dhs)
        N, T, H = dhs.shape
        dh = np.zeros_like(states[0])
        if dh_last is not None:
            check_shape("dh_last", dh_last, (N, H))
            dh += dh_last

        das = 1 - states[1:] ** 2  # the slope of each tanh, turned into da in place below
        Wh_T = self.Wh.value.T.copy()  # small products run faster on rows that lie in order
        for t in reversed(range(T)):
            das[t] *= dh + dhs[:, t]
            dh = das[t] @ Wh_T
        self.dh0 = dh

        dxs = self._add_gradients(rows, states[:-1].reshape(T * N, H), das.reshape(T * N, H))
        return dxs.reshape(T, N, rows.shape[1]).swapaxes(0, 1)
