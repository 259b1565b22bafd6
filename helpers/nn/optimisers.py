"""Ways to turn gradients into better parameters."""

import math
from collections.abc import Iterable

import numpy as np

from helpers.arrays import check_positive
from helpers.nn.base import Parameter


class Optimiser:
    """Holds the parameters to train and the learning rate."""

    def __init__(self, parameters: Iterable[Parameter], rate: float) -> None:
        check_positive("rate", rate)
        self.parameters = list(dict.fromkeys(parameters))  # a shared parameter moves once
        self.rate = rate
        if not self.parameters:
            raise ValueError("there are no parameters to train")

    def zero_grad(self) -> None:
        """Clear the gradients. `backward` only ever adds to them."""
        for parameter in self.parameters:
            parameter.grad.fill(0)

    def step(self) -> None:
        """Move every parameter once, using its `grad`."""
        raise NotImplementedError(f"{type(self).__name__} has no step method")


class SGD(Optimiser):
    """Gradient descent: value -= rate * grad."""

    def step(self) -> None:
        for parameter in self.parameters:
            parameter.value -= self.rate * parameter.grad


def clip_gradients(parameters: Iterable[Parameter], max_norm: float) -> float:
    """Shrink all gradients by one factor until their joint norm is at most `max_norm`.

    Returns the norm as it was before.
    """
    check_positive("max_norm", max_norm)
    gradients = [parameter.grad for parameter in dict.fromkeys(parameters)]
    # In float64: an exploding float32 gradient overflows when it is squared.
    norm = math.hypot(*(np.linalg.norm(gradient.astype(np.float64)) for gradient in gradients))
    if not math.isfinite(norm):
        raise FloatingPointError(f"the gradient's norm is {norm}, which clipping cannot repair")
    if norm > max_norm:
        for gradient in gradients:
            gradient *= max_norm / norm
    return norm
