"""A recurrent layer forward and backward, from the same float32 weights."""

from collections.abc import Iterator

import numpy as np

from benchmarks.race import Race, Run
from helpers import nn


class Task:
    def __init__(self, N: int, T: int, H: int) -> None:
        rng = np.random.default_rng(0)
        self.weights = [
            rng.normal(0, H**-0.5, s).astype(np.float32) for s in [(H, H), (H, H), (H,)]
        ]
        self.xs, self.dhs = rng.standard_normal((2, N, T, H), np.float32)

    def ours(self) -> Run:
        layer = nn.RNN(*self.weights)

        def run() -> float:
            layer.forward(self.xs)
            return float(layer.backward(self.dhs)[0, 0, 0])

        return run

    def torch(self) -> Run:
        import torch

        Wx, Wh, b = map(torch.tensor, self.weights)
        layer = torch.nn.RNN(len(Wx), len(Wh), batch_first=True)
        layer.load_state_dict(dict(zip(layer.state_dict(), [Wx.T, Wh.T, b, 0 * b], strict=True)))
        xs, dhs = torch.tensor(self.xs, requires_grad=True), torch.tensor(self.dhs)

        def run() -> float:
            xs.grad = None
            layer(xs)[0].backward(dhs)
            return float(xs.grad[0, 0, 0])

        return run


def races() -> Iterator[Race]:
    for N, T, H, repeats in [(20, 35, 100, 100), (64, 50, 256, 10)]:
        task = Task(N, T, H)
        entrants = {"ours": task.ours, "torch": task.torch}
        yield Race(f"RNN, N {N}, T {T}, H {H}", "one entry of dx", entrants, repeats=repeats)
