"""Starting weights, and the book's first ready-made network."""

import numpy as np
from numpy.typing import DTypeLike

from helpers.arrays import Array, check_positive
from helpers.nn.base import Layer
from helpers.nn.layers import Affine, Sequential, Sigmoid


def he_normal(
    inputs: int, outputs: int, rng: np.random.Generator, dtype: DTypeLike = np.float64
) -> Array:
    """Return (inputs, outputs) normal weights with variance 2 / inputs."""
    check_positive("the number of inputs", inputs)
    check_positive("the number of outputs", outputs)
    return rng.normal(0, np.sqrt(2 / inputs), (inputs, outputs)).astype(dtype)


def random_affine(
    inputs: int, outputs: int, rng: np.random.Generator, dtype: DTypeLike = np.float32
) -> Affine:
    """Return an affine layer that starts quiet, with weights of half He's size."""
    return Affine(he_normal(inputs, outputs, rng, dtype) / 2, np.zeros(outputs, dtype))


class TwoLayerNet(Sequential):
    """Affine, activation, affine. `forward(x)` takes (N, input_size) and returns logits."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        output_size: int,
        rng: np.random.Generator,
        activation: type[Layer] = Sigmoid,
        dtype: DTypeLike = np.float64,
    ) -> None:
        super().__init__(
            Affine(he_normal(input_size, hidden_size, rng, dtype), np.zeros(hidden_size, dtype)),
            activation(),
            Affine(he_normal(hidden_size, output_size, rng, dtype), np.zeros(output_size, dtype)),
        )
