"""How time and memory grow with the input."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.measure import header, peak_megabytes, row
from helpers import files, text

LETTERS = str.maketrans("0123456789", "etaoinshrd")


def write_text(path: Path, tokens: int) -> None:
    """Write made-up words that follow Zipf's law, so that new words and pairs keep arriving."""
    # Repeating a real text would be too kind: its pairs stop growing after the first copy.
    chances = 1 / (np.arange(300_000) + 2.7) ** 1.15
    words = np.array([str(100 + rank).translate(LETTERS) for rank in range(len(chances))], object)
    lines = np.random.default_rng(0).choice(words, (tokens // 50, 50), p=chances / chances.sum())
    path.write_text("\n".join(map(" ".join, lines)), encoding="utf-8")


def text_to_vectors(path: Path) -> None:
    tokens = text.tokenize(path.read_text(encoding="utf-8"))
    vocab = text.Vocabulary(tokens, min_count=5, unknown="<unk>")
    counts = text.cooccurrence(vocab.encode(tokens), len(vocab), window=5)
    text.truncated_svd(text.ppmi(counts, smoothing=0.75), 100, np.random.default_rng(0))


def write_table(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(0, 100, (rows, 9)).round(3), columns=list("abcdefghi"))
    table["kind"] = rng.choice(["setosa", "versicolor", "virginica"], rows)
    table.to_csv(path, index=False)


def read_with_pandas(path: Path) -> None:
    pd.read_csv(path)


def read_and_tokenize(path: Path) -> None:
    text.tokenize(files.read_text(path))


def measured(job: Callable[[Path], object], path: Path) -> tuple[float, float]:
    start = time.perf_counter()
    job(path)
    return time.perf_counter() - start, peak_megabytes()


JOBS: list[tuple[str, Callable[[Path, int], None], Callable[[Path], object], int, str]] = [
    ("string to 100-dimensional vectors", write_text, text_to_vectors, 1_000_000, "tokens"),
    ("`read_text` and `tokenize`", write_text, read_and_tokenize, 1_000_000, "tokens"),
    ("`read_table`, 10 columns", write_table, files.read_table, 100_000, "rows"),
    ("`pandas.read_csv`, the same file", write_table, read_with_pandas, 100_000, "rows"),
]


def report() -> None:
    header("Work", "Size", "Seconds", "Peak MB", "Time over the smaller's")
    # A process for each step, so that no peak carries over into the next.
    with (
        TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool,
    ):
        for name, write, job, size, unit in JOBS:
            paths = {amount: Path(folder) / f"{amount}.txt" for amount in [size, 10 * size]}
            for amount, path in paths.items():
                pool.submit(write, path, amount).result()
            # By turns, so that a slow minute on the machine falls on both sizes.
            turns = [
                [pool.submit(measured, job, p).result() for p in paths.values()] for _ in range(3)
            ]
            medians = np.median(turns, axis=0)
            for amount, (seconds, megabytes) in zip(paths, medians, strict=True):
                growth = f"{seconds / medians[0, 0]:.1f}"
                row(name, f"{amount:,} {unit}", f"{seconds:.2f}", f"{megabytes:.0f}", growth)
