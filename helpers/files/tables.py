"""From a table in a file to samples and labels."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from helpers.arrays import Array
from helpers.datasets import Table
from helpers.files.cells import tidy
from helpers.files.columns import Column, parse
from helpers.files.grid import read_grid

SMALLEST_CLASS = 3  # a row each for training, validation and testing
MOST_NUMBERS = 200_000_000  # after one-hot encoding


@dataclass(frozen=True)
class FileTable(Table):
    """A `Table` that knows how it was read."""

    label_name: str  #: The column that gave `y`.
    columns: dict[str, list[str]]  #: Each column behind `x`, with its categories if it is text.
    encoding: str  #: The file's encoding, or "xlsx".
    left_out: list[str]  #: The lines, columns and rows that were not used, and why.


def read_table(
    path: str | Path,
    label: str | int | None = None,
    features: Sequence[str | int] | None = None,
    encoding: str | None = None,
    *,
    decimal: str | None = None,
    header: bool | None = None,
) -> FileTable:
    """Read up to 200 MB of CSV, TSV, space-separated text or xlsx (its first sheet).

    `label` and `features` are columns' names, or positions from 0. By default the label is the
    last column, and the features are the rest, less ids and text with over 20 distinct values.
    Other text is one-hot encoded, and rows with a missing value are left out. `encoding`,
    `decimal` ("." or ",") and `header` override what is detected.
    """
    grid = read_grid(Path(path).expanduser(), encoding, decimal, header)
    frame, left_out = grid.frame, grid.notes
    names = list(frame.columns)
    if len(names) < 2:
        raise ValueError(f"only one column was found, {names}: separate them by commas or tabs")
    target = parse(frame[_find(-1 if label is None else label, names)], grid.decimal, as_text=True)
    labelled = ~np.isnan(target.values)
    wanted = [name for name in names if name != target.name]
    if features is not None:
        wanted = list(
            dict.fromkeys(
                _find(f, names) for f in ([features] if isinstance(features, str) else features)
            )
        )
        if target.name in wanted:
            raise ValueError(f"{target.name!r} is the label, so it cannot be a feature too")
    columns = [parse(series, grid.decimal) for _, series in frame.loc[labelled, wanted].items()]
    _check_label(target, columns, named=label is not None)

    if features is None:
        reasons = {column.name: _reason_to_leave_out(column) for column in columns}
        left_out += [f"column {name!r}: {reason}" for name, reason in reasons.items() if reason]
        columns = [column for column in columns if not reasons[column.name]]
    if not columns:
        raise ValueError(
            f"no column is left to learn from; name some in features=. Left out: {left_out}"
        )
    gaps = {target.name: ~labelled} | {column.name: np.isnan(column.values) for column in columns}
    complete = ~np.any([gaps[column.name] for column in columns], axis=0)
    if lost := len(frame) - complete.sum():
        where = ", ".join(f"{gap.sum()} in {name!r}" for name, gap in gaps.items() if gap.any())
        left_out.append(f"{lost} row(s) with a missing value: {where}")

    found, y, sizes = np.unique(
        target.values[labelled][complete], return_inverse=True, return_counts=True
    )
    classes = [target.word(value) for value in found]
    if len(classes) < 2:
        raise ValueError(
            f"it takes two classes, but {target.name!r} has only {classes}. Left out: {left_out}"
        )
    if sizes.min() < SMALLEST_CLASS:
        raise ValueError(
            f"class {classes[sizes.argmin()]!r} of {target.name!r} has {sizes.min()} "
            "complete row(s), too few to split. "
            f"Each needs {SMALLEST_CLASS}: correct or remove it, or choose another "
            f"label=. Left out: {left_out}"
        )
    layout = {column.name: column.categories for column in columns}
    feature_names = [f"{name}={c}" if c else name for name in layout for c in layout[name] or [""]]
    x = _stack([replace(column, values=column.values[complete]) for column in columns])
    return FileTable(x, y, feature_names, classes, target.name, layout, grid.encoding, left_out)


def read_rows(
    path: str | Path,
    columns: Mapping[str, list[str]],
    encoding: str | None = None,
    *,
    decimal: str | None = None,
    header: bool | None = None,
) -> tuple[Array, Array]:
    """Read new rows, which need no label, as the features that a table's `columns` describes.

    Returns the samples, and their row numbers in the file. A missing value, or a category that
    is not in `columns`, is NaN.
    """
    if header is None and not any(re.fullmatch(r"column \d+", name) for name in columns):
        header = True  # the columns can only be found by their names
    grid = read_grid(Path(path).expanduser(), encoding, decimal, header)
    parsed = []
    for name, known in columns.items():
        series = grid.frame[_find(name, list(grid.frame.columns))]
        column = parse(series, grid.decimal, as_text=bool(known))
        if known:
            place = {category.casefold(): index for index, category in enumerate(known)}
            found, where = np.unique(column.values, return_inverse=True)
            values = [place.get(column.word(value).casefold(), np.nan) for value in found]
            column = Column(name, np.array(values, float)[where], known)
        elif column.categories:
            raise ValueError(
                f"column {name!r} should hold numbers, but has {column.categories[:3]}"
            )
        parsed.append(column)
    return _stack(parsed), grid.frame.index.to_numpy()


def _find(key: str | int, names: list[str]) -> str:
    if isinstance(key, str):
        matches = [name for name in names if name.casefold() == tidy(key).casefold()]
        if matches:
            return key if key in matches else matches[0]
    elif -len(names) <= key < len(names):
        return names[key]
    raise ValueError(f"there is no column {key!r}: the columns are {names}")


def _check_label(target: Column, others: list[Column], named: bool) -> None:
    if target.problem:
        raise ValueError(target.problem)
    rivals = [c for c in others if c.categories and c.has_few_values()]
    if target.is_continuous() or (not named and rivals and not target.categories):
        likely = [
            c.name
            for c in [*others, target]
            if c.has_few_values() and len(c.distinct()) > 1 and not c.is_continuous()
        ]
        why = (
            "is continuous, not classes"
            if target.is_continuous()
            else "is numeric, and may not be the label"
        )
        raise ValueError(
            f"column {target.name!r} {why}. Set label=; the likely columns are {likely}."
        )


def _reason_to_leave_out(column: Column) -> str:
    if 2 * np.isnan(column.values).sum() > len(column.values):
        return "mostly empty"
    if column.categories and all(re.match(r"\d+([-/.])\d+\1\d+", c) for c in column.categories):
        return "dates"
    if column.is_id():
        return "looks like row numbers or ids"
    if column.categories and not column.has_few_values():
        return f"text with {len(column.categories)} distinct values"
    return ""


def _stack(columns: list[Column]) -> Array:
    """Lay the columns side by side, text as one-hot rows, with NaN for what is missing."""
    for column in columns:
        if column.problem:
            raise ValueError(column.problem)
    width = sum(len(column.categories) or 1 for column in columns)
    if width * len(columns[0].values) > MOST_NUMBERS:
        raise ValueError(
            f"{width} features make over {MOST_NUMBERS:,} numbers: choose fewer features="
        )
    rows = [
        (c.values == np.arange(len(c.categories))[:, None]) + 0 * c.values
        if c.categories
        else c.values
        for c in columns
    ]
    return np.vstack(rows).T
