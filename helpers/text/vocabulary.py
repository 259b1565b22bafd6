"""Words to ids and back."""

import difflib
from collections import Counter
from collections.abc import Iterable
from itertools import repeat

import numpy as np

from helpers.arrays import Array, check_ids


class Vocabulary:
    """Numbers the distinct tokens of a text, in order of first appearance.

    Tokens seen fewer than `min_count` times are left out. If `unknown` names a stand-in, such as
    "<unk>", `encode` gives its id to every token that is not in the vocabulary.
    """

    word_to_id: dict[str, int]  #: Each word's id.
    id_to_word: list[str]  #: Each id's word.
    counts: Array  #: How often each id occurs in the text.

    def __init__(
        self, tokens: Iterable[str], min_count: int = 1, unknown: str | None = None
    ) -> None:
        _refuse_string(tokens)
        seen = Counter(tokens)
        if not seen:
            raise ValueError("the text is empty: there are no tokens to build a vocabulary from")
        kept = {word: count for word, count in seen.items() if count >= min_count}
        if not kept:
            raise ValueError(f"no token occurs {min_count} times: lower min_count")
        if unknown is not None:
            kept[unknown] = kept.get(unknown, 0) + seen.total() - sum(kept.values())
        self.unknown = unknown
        self.id_to_word = list(kept)
        self.word_to_id = {word: index for index, word in enumerate(kept)}
        self.counts = np.array(list(kept.values()))

    def __len__(self) -> int:
        return len(self.id_to_word)

    def __contains__(self, word: object) -> bool:
        return word in self.word_to_id

    def id_of(self, word: str) -> int:
        """Return the id of a word. An unknown word raises `ValueError`, stand-in or not."""
        if word not in self.word_to_id:
            close = difflib.get_close_matches(word.lower(), self.id_to_word)
            hint = f"; did you mean {' or '.join(map(repr, close))}?" if close else ""
            raise ValueError(f"the word {word!r} is not in the vocabulary{hint}")
        return self.word_to_id[word]

    def encode(self, tokens: Iterable[str]) -> Array:
        """Return the tokens' ids as an integer array."""
        _refuse_string(tokens)
        if self.unknown is None:
            return np.fromiter(map(self.id_of, tokens), np.int64)
        stand_in = repeat(self.word_to_id[self.unknown])
        return np.fromiter(map(self.word_to_id.get, tokens, stand_in), np.int64)

    def decode(self, ids: Iterable[int]) -> list[str]:
        """Return the word for each id."""
        array = np.array(list(ids))
        if array.size:
            check_ids("ids", array, len(self))
        return [self.id_to_word[index] for index in array]


def _refuse_string(tokens: Iterable[str]) -> None:
    if isinstance(tokens, str):
        raise TypeError(
            "expected tokens, not a string: use tokenize(string), or list(string) for characters"
        )
