"""Writing results for other programs to read."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from helpers.arrays import Array, check_shape
from helpers.files.cells import is_number


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a CSV file that spreadsheets open as UTF-8, and in which no text becomes a formula."""

    def as_text(cell: object) -> object:
        risky = isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) and not is_number(cell)
        return f"'{cell}" if risky else cell

    with Path(path).open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(as_text, row) for part in ([header], rows) for row in part)


def write_word2vec(path: str | Path, words: Sequence[str], vectors: Array) -> None:
    """Write vectors in word2vec's text format: their shape, then a word and its numbers a line."""
    check_shape("vectors", vectors, (len(words), "D"))
    if spaced := [word for word in words if word.split() != [word]]:
        raise ValueError(
            f"the format separates by spaces, so it cannot hold the word {spaced[0]!r}"
        )
    with Path(path).open("w", encoding="utf-8", newline="\n") as file:
        print(*vectors.shape, file=file)
        for word, vector in zip(words, vectors.tolist(), strict=True):
            print(word, " ".join(f"{value:.7g}" for value in vector), file=file)
