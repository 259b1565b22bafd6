"""The largest singular values and vectors of a matrix too big to decompose whole."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy import linalg, sparse
from threadpoolctl import threadpool_limits

from helpers.arrays import Array, check_shape
from helpers.notebook import progress
from helpers.text.counts import Matrix

EXACT_UP_TO = 500  # rows and columns: this small, a full decomposition costs next to nothing
STRIP_BYTES = 6e6  # about what one core can keep in the processor's cache


def truncated_svd(
    matrix: Matrix, k: int, rng: np.random.Generator, *, extra: int = 10, rounds: int = 4
) -> tuple[Array, Array, Array]:
    """Return U (M, k), S (k,) and Vt (k, N), so that (U * S) @ Vt approximates `matrix` (M, N).

    It follows `k + extra` random directions through `rounds` of power iteration; more of either
    is slower and closer to exact. Up to 500 rows and columns the result is exact. Signs follow a
    rule: the entry of largest size in each column of U is positive.
    """
    A = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.asarray(matrix)
    check_shape("matrix", A, ("M", "N"))
    if not 1 <= k <= min(A.shape):
        raise ValueError(
            f"k must be from 1 to {min(A.shape)} for a matrix of shape {A.shape}, but is {k}"
        )
    if min(extra, rounds) < 0:
        raise ValueError(f"extra and rounds cannot be negative, but are {extra} and {rounds}")
    A = A if A.dtype == np.float32 else A.astype(np.float64, copy=False)
    if not np.isfinite(A.sum()):
        raise ValueError("matrix holds NaN or an infinite value")

    if max(A.shape) <= EXACT_UP_TO:
        U, S, Vt = np.linalg.svd(sparse.csr_array(A).toarray(), full_matrices=False)
    else:
        with threadpool_limits(1):  # between calls, BLAS's threads spin on the cores that ours need
            U, S, Vt = _randomized_svd(A, min(k + extra, *A.shape), rounds, rng)
    signs = np.sign(U[np.abs(U[:, :k]).argmax(axis=0), np.arange(k)])
    return U[:, :k] * signs, S[:k], Vt[:k] * signs[:, None]


def _randomized_svd(
    A: Matrix, width: int, rounds: int, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    sample = _times(A, rng.standard_normal((A.shape[1], width)).astype(A.dtype))  # (M, width)
    for _ in progress(range(rounds), "SVD"):
        sample = _times(A, _spread(_times(A.T, _spread(sample))))
    Q, _ = linalg.qr(sample, mode="economic")

    # Q spans what matters of A, so the narrow (Q.T @ A).T has nearly the same singular values.
    V, S, small_Ut = linalg.svd(_times(A.T, Q), full_matrices=False)
    return Q @ small_Ut.T, S, V.T


def _times(A: Any, columns: Array) -> Array:
    """Return A @ columns. A sparse product uses one core, so threads take a strip each."""
    if isinstance(A, np.ndarray):
        return np.asarray(A @ columns)
    # The product jumps about in `columns`, so strips are kept narrow enough to stay in the cache.
    cores, width = os.cpu_count() or 1, columns.shape[1]
    turns = math.ceil(min(columns.nbytes / STRIP_BYTES, width / 8) / cores)
    strips = np.array_split(columns, min(turns * cores, width), axis=1)
    with ThreadPoolExecutor(cores) as pool:
        return np.hstack(list(pool.map(A.dot, strips)))


def _spread(columns: Array) -> Array:
    """Return nearly orthonormal columns with the same span, far faster than QR would."""
    gram = (columns.T @ columns).astype(np.float64)  # (width, width), so all the rest is cheap
    squares, directions = np.linalg.eigh(gram)
    # The floor keeps a direction of length zero, from a matrix of low rank, from dividing by it.
    floor = squares[-1] * np.finfo(columns.dtype).eps or 1.0
    spread: Array = columns @ (directions / np.sqrt(np.maximum(squares, floor))).astype(
        columns.dtype
    )
    return spread
