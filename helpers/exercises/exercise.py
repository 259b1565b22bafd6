"""What an exercise consists of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from helpers import nn
from helpers.arrays import Array

SIZES = [(2, 3, 4), (3, 2, 5), (5, 4, 3), (4, 7, 6), (9, 6, 8)]  # smallest first, never equal


class Draw:
    """Makes one case's inputs: three unequal sizes, and numbers short enough to check by hand."""

    def __init__(self, N: int, D: int, H: int) -> None:
        self.N, self.D, self.H = N, D, H
        self.rng = np.random.default_rng([N, D, H])

    def __call__(self, *shape: int) -> Array:
        return np.copysign(self.rng.uniform(0.2, 2, shape).round(1), self.rng.normal(size=shape))

    def fractions(self, *shape: int) -> Array:
        return self.rng.integers(1, 10, shape) / 10

    def ids(self, count: int, *shape: int) -> Array:
        return self.rng.integers(count, size=shape)

    def probabilities(self, rows: int, classes: int) -> Array:
        """Rows of twentieths, none zero, that add up to 1."""
        return (1 + self.rng.multinomial(20 - classes, np.ones(classes) / classes, rows)) / 20


Inputs = tuple[Any, ...]


@dataclass(frozen=True)
class Exercise:
    """Inputs, and a way to the right answer. Its argument names are those of the reader's stub."""

    inputs: Callable[[Draw], Inputs]
    answer: Callable[..., Any]
    returns: str  # the results' names, with spaces between
    edge_cases: Sequence[Inputs] = ()
    # Advice for a mistake peculiar to this exercise, and a function that makes that mistake.
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def cases(self) -> list[Inputs]:
        return [self.inputs(Draw(*sizes)) for sizes in SIZES] + list(self.edge_cases)


def slopes(forward: Callable[[], Any], *arrays: Array, above: Array | float = 1) -> Inputs:
    """Measure the gradient for each of `arrays`, given the gradient `above` for `forward()`."""
    return tuple(
        nn.numerical_gradient(lambda: float(np.sum(above * forward())), array) for array in arrays
    )
