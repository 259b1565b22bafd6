"""Guessing the mistake behind a wrong answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from helpers.arrays import Array
from helpers.exercises.exercise import Inputs

Function = Callable[..., object]


@dataclass(frozen=True)
class Trial:
    inputs: Inputs
    got: Array
    expected: Array

    @property
    def batch_size(self) -> int:
        return len(np.atleast_1d(self.inputs[0]))


def close(got: Array | None, expected: Array) -> bool:
    """Is `got` right? The margin admits float32 arithmetic and measured gradients."""
    if got is None or got.shape != expected.shape:
        return False
    return bool(np.allclose(got, expected, rtol=1e-4, atol=1e-5))


def explain(
    failed: Trial,
    trials: list[Trial],
    attempt: Function,
    mistakes: Mapping[str, Function],
    rerun: Callable[[Function, Inputs], Array | None],
) -> tuple[str, str]:
    """Return a diagnosis, and advice that continues a sentence begun with the result's name."""
    got, expected = failed.got, failed.expected
    large = max(np.abs(value).max() for value in failed.inputs) >= 100
    if not np.isfinite(got).all():
        if large:
            return "overflow", (
                "holds NaN or infinity when the inputs are large. `exp` overflows above about 709, "
                "and rounds to 0 below -745, where a logarithm or a division then fails."
            )
        return (
            "not finite",
            "holds NaN or infinity. Look for 0 / 0 or the logarithm of 0, perhaps after "
            "a tiny number was rounded to 0.",
        )

    def always(pattern: Callable[[Trial], bool]) -> bool:
        # One case can fit a pattern by chance: any number is some multiple of any other.
        return all(pattern(trial) for trial in trials if np.isfinite(trial.got).all())

    def scaled_by(factor: Callable[[Trial], float]) -> bool:
        return always(lambda trial: close(trial.got / factor(trial), trial.expected))

    def right_when_turned(trial: Trial) -> bool:
        turned = rerun(attempt, tuple(np.transpose(value) for value in trial.inputs))
        return turned is not None and close(turned.T, trial.expected)

    def imitates(mistake: Function) -> bool:
        return always(lambda trial: close(rerun(mistake, trial.inputs), trial.got))

    for advice, mistake in mistakes.items():
        if imitates(mistake):
            return "known mistake", f"is wrong. {advice}"
    if always(lambda trial: close(trial.got.T, trial.expected)):
        return (
            "transposed",
            "is transposed: the numbers are right, but rows and columns are swapped.",
        )
    if scaled_by(lambda _: -1):
        return "sign", "has the wrong sign. Look for a subtraction the wrong way round."
    batch = f"and {failed.batch_size} is the batch size, N."
    if scaled_by(lambda trial: trial.batch_size):
        return (
            "batch size",
            f"is {failed.batch_size} times too large, {batch} Should a sum be a mean?",
        )
    if scaled_by(lambda trial: 1 / trial.batch_size):
        return (
            "batch size",
            f"is {failed.batch_size} times too small, {batch} Should a mean be a sum?",
        )
    if got.shape == expected.shape and expected.any():
        ratio = float(np.sum(got * expected) / np.sum(expected**2))
        if abs(ratio) > 1e-6 and len(trials) > 1 and scaled_by(lambda _: ratio):
            return (
                "factor",
                f"is off by a constant factor: always {ratio:.4g} times the right answer.",
            )

    # A sum over the wrong axis keeps that axis's length, or comes right on transposed inputs.
    matrices = [np.shape(value) for value in failed.inputs if np.ndim(value) == 2]
    kept_wrong_axis = any(sorted(got.shape + expected.shape) == sorted(m) for m in matrices)
    if right_when_turned(failed) or (
        got.ndim == expected.ndim == 1 and kept_wrong_axis and got.shape != expected.shape
    ):
        return "axis", (
            "looks summed or averaged over the wrong axis. `axis=0` combines the rows and leaves "
            "one number for each column; `axis=1` leaves one for each row."
        )
    if got.shape != expected.shape:
        advice = f"has shape {got.shape}, but should have shape {expected.shape}."
        if close(got.squeeze(), expected.squeeze()):
            advice += " The numbers are right: only an axis of length 1 differs."
        elif any(close(got.sum(axis), expected) for axis in range(got.ndim)):
            advice += " One axis has still to be summed."
        return "shape", advice
    if failed is not trials[0] and (
        large
        or min(np.abs(v[v != 0]).min(initial=1) for v in map(np.asarray, failed.inputs)) < 1e-6
    ):
        return (
            "extremes",
            "is right on ordinary inputs but not on extreme ones. Did you add a small "
            "number, or clip, to avoid a 0? That changes the answer here.",
        )
    return (
        "values",
        "is wrong in a way that the checker does not know. Work through this case by hand.",
    )
