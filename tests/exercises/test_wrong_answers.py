"""Plausible wrong answers to every exercise, and the diagnosis that each must get.

Where the exercise has advice of its own for the mistake, a phrase from that advice stands instead.
"""

import runpy
from pathlib import Path

import pytest

from helpers.exercises import EXERCISES, verdict

WRONG = {
    name: answers
    for path in sorted(Path(__file__).parent.glob("wrong/*.py"))
    for name, answers in runpy.run_path(str(path))["WRONG"].items()
}


def test_every_exercise_has_two_wrong_answers():
    assert WRONG.keys() == EXERCISES.keys()
    assert all(len(answers) >= 2 for answers in WRONG.values())


@pytest.mark.parametrize(
    ("name", "attempt", "expected"), [(name, *row) for name, rows in WRONG.items() for row in rows]
)
def test_diagnosis(name, attempt, expected):
    found = verdict(name, attempt)
    if found.diagnosis == "known mistake":
        assert expected in " ".join(found.message.split())
    else:
        assert found.diagnosis == expected, found.message
