"""The two attention models: a training step beside PyTorch's, and the sums over several seeds."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks import twins
from benchmarks.measure import header, row
from benchmarks.race import Race, Run
from helpers import nn, puzzles
from helpers.arrays import Array


@dataclass
class Step:
    """One Adam step on one batch, in float32, from the same weights."""

    model: nn.Layer
    twin: Callable[[Any], twins.Twin]
    inputs: tuple[Array, ...]
    labels: Array

    def ours(self) -> Run:
        optimiser, criterion = nn.Adam(self.model.parameters(), 1e-4), nn.SoftmaxCrossEntropy()

        def run() -> float:
            loss = criterion.forward(self.model.forward(*self.inputs), self.labels)
            optimiser.zero_grad()
            self.model.backward(criterion.backward())
            optimiser.step()
            return loss

        return run

    def torch(self) -> Run:
        import torch

        forward, parameters = self.twin(self.model)
        optimiser = torch.optim.Adam(parameters, 1e-4, fused=True)
        labels, *inputs = map(torch.tensor, [self.labels.ravel(), *self.inputs])

        def run() -> float:
            loss = torch.nn.functional.cross_entropy(forward(*inputs).flatten(0, 1), labels)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            return float(loss.detach())

        return run


def races() -> Iterator[Race]:
    rng, steps = np.random.default_rng(0), {}
    for S, H in [(29, 64), (60, 128)]:
        source, (so_far, labels) = rng.integers(1, 42, (32, S)), rng.integers(42, size=(2, 32, 10))
        steps[f"translator step, S {S}, H {H}"] = Step(
            nn.Translator(42, H, rng), twins.translator, (source, so_far), labels
        )
    for N, T, D, blocks in [(64, 11, 48, 2), (16, 64, 128, 3)]:
        model, (ids, labels) = (
            nn.Transformer(12, T, D, 4, blocks, rng),
            rng.integers(12, size=(2, N, T)),
        )
        steps[f"Transformer step, T {T}, D {D}"] = Step(model, twins.transformer, (ids,), labels)
    for name, step in steps.items():
        yield Race(name, "loss", {"ours": step.ours, "torch": step.torch}, repeats=15)


def report() -> None:
    header("Seed", "Exact on 5,000 held-out sums", "Seconds")
    for seed in range(3):
        rng, start = np.random.default_rng(seed), time.perf_counter()
        pairs, model = puzzles.sum_pairs(rng), nn.Transformer(12, 11, 48, 4, 2, rng)
        nn.fit(
            model,
            nn.Adam(model.parameters(), 0.005),
            *puzzles.sums(pairs[:128_000]),
            epochs=1,
            batch_size=64,
            rng=rng,
            criterion=nn.SoftmaxCrossEntropy(ignore=-1),
            max_norm=1,
            schedule=nn.ramp,
        )
        inputs, labels = puzzles.sums(pairs[-5000:])
        exact = np.all(nn.predict(model, inputs) == labels, axis=1, where=labels >= 0).mean()
        row(seed, f"{exact:.2%}", f"{time.perf_counter() - start:.0f}")
