import numpy as np
import pytest
from scipy import sparse

from helpers.exercises import check, verdict


def centred(x):
    return x - x.mean(axis=1)[:, None]


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.float32,
        sparse.csr_array,
        np.asfortranarray,
        lambda a: tuple(map(tuple, a)),
    ],
)
def test_any_form_of_the_right_answer_passes(form):
    assert verdict("centre_rows", lambda rows: form(centred(rows))).diagnosis == "correct"


def test_an_untouched_stub_says_so_and_raises_nothing(capsys):
    def stub(x):
        raise NotImplementedError

    check("centre_rows", stub)
    assert capsys.readouterr().out.startswith("Not tried yet")


def test_the_case_shown_is_the_smallest_that_fails():
    message = verdict("centre_rows", lambda x: centred(x) if len(x) < 5 else x).message
    assert "x, shape (5, 4)" in message
    assert "expected centred" in message


def test_an_exception_points_at_the_readers_line_not_numpys():
    def inner(x):
        return np.stack([x, x.T])

    message = verdict("centre_rows", lambda x: inner(x)).message
    assert f"line {inner.__code__.co_firstlineno + 1}:  return np.stack([x, x.T])" in message


@pytest.mark.parametrize(
    ("attempt", "diagnosis", "phrase"),
    [
        (lambda x: None, "nothing returned", "return centred"),
        (lambda x: x.mean, "not numbers", "Return numbers"),
        (lambda: 0, "exception", "could not be called with (x)"),
        (lambda x: centred(x) / len(x), "batch size", "2 times too small"),
        (lambda x: centred(x) * 2, "factor", "always 2 times"),
        (lambda x: centred(x)[None], "shape", "axis of length 1"),
        (np.zeros_like, "values", "by hand"),
    ],
)
def test_advice(attempt, diagnosis, phrase):
    found = verdict("centre_rows", attempt)
    assert found.diagnosis == diagnosis
    assert phrase in " ".join(found.message.split())


def test_misuse_is_named():
    with pytest.raises(ValueError, match="did you mean 'centre_rows'"):
        check("center_rows", centred)
    with pytest.raises(TypeError, match="the function itself"):
        check("centre_rows", np.ones(3))
