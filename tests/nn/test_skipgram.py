"""Skip-gram against finite differences, PyTorch, counts made by loops, and its known optimum."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import nn, text

SIZES = st.lists(st.integers(1, 6), min_size=4, max_size=4, unique=True)


def pairs(rng, B, L, M, D):
    return rng.normal(size=(B, L, D)), rng.normal(size=(B, M, D)), *rng.random((2, B, L, M))


@given(sizes=SIZES, seed=st.integers(0, 1000))
def test_gradients_match_finite_differences(sizes, seed):
    v, u, real, noise = pairs(np.random.default_rng(seed), *sizes)
    dv, du = nn.pair_gradients(v, u, real, noise)
    assert nn.compare_gradients(
        lambda: nn.pair_loss(v, u, real, noise), {"v": v, "u": u}, {"v": dv, "u": du}
    )


@pytest.mark.parametrize("scale", [1, 1000])
def test_loss_and_gradients_match_torch(rng, scale):
    torch = pytest.importorskip("torch", reason="parity tests need torch")
    v, u, real, noise = pairs(rng, 2, 3, 5, 4)
    arrays = scale * v, u, real, noise
    tv, tu, treal, tnoise = (torch.tensor(array, requires_grad=True) for array in arrays)
    scores, log_sigmoid = torch.einsum("bld,bmd->blm", tv, tu), torch.nn.functional.logsigmoid
    loss = -(treal * log_sigmoid(scores) + tnoise * log_sigmoid(-scores)).sum()
    loss.backward()
    assert nn.pair_loss(*arrays) == pytest.approx(loss.item())
    for gradient, tensor in zip(nn.pair_gradients(*arrays), [tv, tu], strict=True):
        np.testing.assert_allclose(gradient, tensor.grad, atol=1e-9)


def test_weights_that_would_broadcast_are_refused(rng):
    v, u, real, noise = pairs(rng, 2, 3, 5, 4)
    with pytest.raises(ValueError, match=r"noise must have shape \(2, 3, 5\)"):
        nn.pair_gradients(v, u, real, noise[:1])


def test_keep_probabilities_by_hand():
    counts = np.array([0, 1000, 4000, 100_000, 895_000])  # a threshold of 1000 sightings
    np.testing.assert_allclose(nn.keep_probabilities(counts, 1e-3)[:4], [1, 1, 0.75, 0.11])
    np.testing.assert_allclose(nn.keep_probabilities(np.array([3, 400]), 1e-4), [1, 0.75])


@pytest.mark.parametrize(("window", "negatives"), [(1, 1), (3, 4)])
def test_scores_reach_shifted_pmi(rng, window, negatives):
    V, lengths = 5, [7] * 6000
    ids = rng.choice(V, (6000, 7), p=[0.45, 0.25, 0.15, 0.1, 0.05])
    ids = np.where(rng.random(ids.shape) < 0.4, ids[:, :1], ids).ravel()  # each has a topic
    met = sum(text.cooccurrence(ids, V, w, lengths).toarray() for w in range(1, window + 1))
    noise = np.bincount(ids) ** 0.75
    best = np.log(met / met.sum(axis=1, keepdims=True) / (negatives * noise / noise.sum()))
    model = nn.skipgram(
        ids, V, rng, epochs=15, window=window, negatives=negatives, threshold=1, lengths=lengths
    )
    np.testing.assert_allclose(model.words @ model.contexts.T, best, atol=0.08)


def test_subsampling_joins_words_that_a_common_one_kept_apart(rng):
    ids = np.tile([1, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0], 1000)
    whole, thinned = (nn.skipgram(ids, 3, rng, window=1, threshold=t) for t in [1, 0.02])
    assert whole.words[1] @ whole.contexts[2] < -4 < -2 < thinned.words[1] @ thinned.contexts[2]


def test_windows_stop_at_the_end_of_a_document(rng):
    ids = np.tile([0, 1, 2, 3], 50)
    joined, cut = (nn.skipgram(ids, 4, rng, window=1, lengths=n) for n in [None, [2] * 100])
    assert cut.words[1] @ cut.contexts[2] < -3 < -2 < joined.words[1] @ joined.contexts[2]


@pytest.mark.parametrize(("length", "V"), [(2, 2), (8, 7), (33, 1), (5000, 3), (200_000, 2000)])
def test_defaults_are_stable_on_any_text(rng, length, V):
    ids = (rng.zipf(1.3, length) % V).astype(np.uint16)
    ids.flags.writeable = False
    model = nn.skipgram(ids, V + 1, rng)
    assert model.words.shape == model.contexts.shape == (V + 1, 100)
    assert model.words.dtype == model.contexts.dtype == np.float32
    assert model.loss[-1] < 0.8 * 6 * np.log(2)  # untrained, each of 1 + 5 answers costs ln 2
    assert np.abs(model.words).max() < 5


def test_a_seed_repeats_exactly_and_watch_sees_every_epoch(rng):
    ids, seen = rng.integers(50, size=20_000), []
    first, again, other = (
        nn.skipgram(ids, 50, np.random.default_rng(seed), watch=lambda m: seen.append(len(m.loss)))
        for seed in [1, 1, 2]
    )
    assert np.array_equal(first.words, again.words)
    assert not np.array_equal(first.words, other.words)
    assert seen == [1, 2, 3, 4, 5] * 3


@pytest.mark.parametrize(
    ("ids", "options", "message"),
    [
        ([], {}, "ids is empty"),
        ([0], {}, "no word has a neighbour"),
        ([0, 1], {"lengths": [1, 1]}, "no word has a neighbour"),
        ([0, 3], {}, "range 0 to 2"),
        ([0.0, 1.0], {}, "integer ids"),
        ([[0, 1]], {}, r"shape \(T,\)"),
        ([0, 1], {"lengths": [3]}, "add up to 3"),
        ([0, 1], {"lengths": [3, -1]}, "cannot be negative"),
        ([0, 1], {"window": 0}, "window must be a whole number"),
        ([0, 1], {"epochs": 1.5}, "epochs must be a whole number"),
        ([0, 1], {"rate": 0}, "rate must be above 0"),
        ([0, 1], {"threshold": 0}, "threshold must be above 0"),
    ],
)
def test_bad_input_is_explained(rng, ids, options, message):
    with pytest.raises(ValueError, match=message):
        nn.skipgram(np.array(ids), 3, rng, **options)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_loss_that_is_not_finite_stops_training(rng):
    with pytest.raises(FloatingPointError, match="at step"):
        nn.skipgram(rng.integers(5, size=200), 5, rng, rate=np.inf)
