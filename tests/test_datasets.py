import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import datasets


def test_iris_has_fishers_values():
    iris = datasets.iris()
    assert iris.x.shape == (150, 4)
    assert iris.x.sum() == pytest.approx(2078.7)
    assert iris.y.tolist() == [0] * 50 + [1] * 50 + [2] * 50
    assert iris.class_names == ["setosa", "versicolor", "virginica"]


def test_spiral_follows_its_formula(rng):
    x, labels = datasets.spiral(rng, noise=0)
    assert labels[250] == 2
    np.testing.assert_allclose(x[250], [0.5 * np.sin(10), 0.5 * np.cos(10)])


def test_texts_are_whole():
    assert len(datasets.glosses().splitlines()) == 117_518
    assert len(datasets.state_of_the_union()) == 104
    questions = datasets.analogies()
    assert sum(map(len, questions.values())) == 19_544
    assert questions["family"][0] == ["boy", "girl", "brother", "sister"]


@given(st.lists(st.integers(0, 4), min_size=2, max_size=60), st.data())
def test_a_split_uses_each_row_once_and_keeps_the_proportions(labels, data):
    labels, size = np.array(labels), data.draw(st.integers(1, len(labels) - 1))
    train, test = datasets.stratified_split(labels, size, np.random.default_rng(0))
    assert len(train) == size
    assert sorted([*train, *test]) == list(range(len(labels)))
    fair = np.bincount(labels, minlength=5) * size / len(labels)
    assert np.all(np.abs(np.bincount(labels[train], minlength=5) - fair) < 1)


def test_a_split_needs_rows_on_both_sides(rng):
    with pytest.raises(ValueError, match="from 1 to 2, but is 3"):
        datasets.stratified_split(np.array([0, 1, 1]), 3, rng)
