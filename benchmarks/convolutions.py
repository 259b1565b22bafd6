"""Chapter 7's network: a training step beside PyTorch's, and its accuracy over three seeds."""

import time
from collections.abc import Callable, Iterator
from statistics import median

import numpy as np

from benchmarks.measure import header, row
from benchmarks.race import Race, Run
from helpers import datasets, nn

CHANNELS, DROPOUT, RATE, EPOCHS, BATCH = (16, 32), 0.5, 0.005, 20, 50
DENSE_RATE = 0.005
TARGET = 0.88


def network(
    rng: np.random.Generator, channels: tuple[int, int] = CHANNELS, dropout: float = DROPOUT
) -> nn.Sequential:
    layers: list[nn.Layer] = []
    for C, F in [(1, channels[0]), channels]:
        W = nn.he_normal(9 * C, F, rng, np.float32).reshape(3, 3, C, F)
        convolution = nn.Conv2D(W, np.zeros(F, np.float32), padding=1, input_gradient=bool(layers))
        layers += [convolution, nn.MaxPool(2), nn.ReLU()]
    last = nn.Affine(nn.he_normal(49 * channels[1], 10, rng, np.float32), np.zeros(10, np.float32))
    return nn.Sequential(*layers, nn.Flatten(), nn.Dropout(dropout, rng), last)


def dense(rng: np.random.Generator) -> nn.Sequential:
    first, relu, last = nn.TwoLayerNet(28 * 28, 128, 10, rng, nn.ReLU, np.float32).layers
    return nn.Sequential(nn.Flatten(), first, relu, nn.Dropout(DROPOUT, rng), last)


def trained(
    make: Callable[[np.random.Generator], nn.Sequential], rate: float, seed: int
) -> nn.Sequential:
    x, labels = datasets.fashion_mnist("train")
    rng = np.random.default_rng(seed)
    model = make(rng)
    optimiser = nn.Adam(model.parameters(), rate)
    nn.fit(model, optimiser, x, labels, epochs=EPOCHS, batch_size=BATCH, rng=rng, schedule=nn.ramp)
    return model


class Task:
    """One step of Adam from the same weights. Dropout is left out, so that the losses agree."""

    def __init__(self, N: int, channels: tuple[int, int]) -> None:
        self.channels = channels
        self.x, self.labels = (array[:N] for array in datasets.fashion_mnist("train"))

    def start(self) -> nn.Sequential:
        return network(np.random.default_rng(0), self.channels, dropout=0)

    def ours(self) -> Run:
        model, criterion = self.start(), nn.SoftmaxCrossEntropy()
        optimiser = nn.Adam(model.parameters(), RATE)

        def run() -> float:
            loss = criterion.forward(model.forward(self.x), self.labels)
            optimiser.zero_grad()
            model.backward(criterion.backward())
            optimiser.step()
            return loss

        return run

    def torch(self) -> Run:
        import torch
        from torch.nn import functional

        values = [torch.tensor(parameter.value) for parameter in self.start().parameters()]
        for i in (0, 2):
            values[i] = values[i].permute(3, 2, 0, 1).clone(memory_format=torch.channels_last)
        W1, b1, W2, b2, W3, b3 = (value.requires_grad_() for value in values)
        optimiser = torch.optim.Adam(values, RATE)
        x = torch.tensor(self.x).permute(0, 3, 1, 2).clone(memory_format=torch.channels_last)
        labels = torch.tensor(self.labels)

        def run() -> float:
            h = x
            for W, b in [(W1, b1), (W2, b2)]:
                h = functional.max_pool2d(functional.conv2d(h, W, b, padding=1), 2).relu()
            loss = functional.cross_entropy(h.permute(0, 2, 3, 1).flatten(1) @ W3 + b3, labels)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            return float(loss.detach())

        return run


def races() -> Iterator[Race]:
    for N, channels, repeats in [(BATCH, CHANNELS, 20), (128, (32, 64), 4)]:
        task = Task(N, channels)
        name = f"CNN step, N {N}, {channels[0]} and {channels[1]} channels"
        yield Race(name, "first loss", {"ours": task.ours, "torch": task.torch}, repeats=repeats)


def report() -> None:
    test = datasets.fashion_mnist("test")
    header("Fashion-MNIST", "Training", "Test accuracy, 3 seeds", "Median", "Target")
    for name, make, rate in [("convolutional", network, RATE), ("dense", dense, DENSE_RATE)]:
        scores, seconds = [], []
        for seed in range(3):
            start = time.perf_counter()
            model = trained(make, rate, seed)
            seconds.append(time.perf_counter() - start)
            scores.append(nn.accuracy(model, *test))
        verdict = f"{TARGET:.0%}: {'met' if median(scores) >= TARGET else 'MISSED'}"
        row(
            name,
            f"{median(seconds):.1f} s",
            ", ".join(f"{score:.1%}" for score in scores),
            f"**{median(scores):.1%}**",
            verdict if make is network else "",
        )
