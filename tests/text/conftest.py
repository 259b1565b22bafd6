import pytest

from helpers import text

TOKENS = text.tokenize("You say goodbye and I say hello.")


@pytest.fixture
def vocab():
    return text.Vocabulary(TOKENS)


@pytest.fixture
def counts(vocab):
    return text.cooccurrence(vocab.encode(TOKENS), len(vocab))
