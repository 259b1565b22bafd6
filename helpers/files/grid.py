"""Finding the block of data in a file, and its header."""

import csv
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import clevercsv
import pandas as pd

from helpers.files import cells
from helpers.files.source import check_size, decode, read_bytes

LIMIT = 200_000_000
SAMPLE_ROWS = 200


@dataclass
class Grid:
    frame: pd.DataFrame  # indexed by row number in the file, from 1
    encoding: str
    decimal: str | None  # None while nothing has shown which mark the file uses
    notes: list[str]


def read_grid(path: Path, encoding: str | None, decimal: str | None, header: bool | None) -> Grid:
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", but is {decimal!r}')
    data = read_bytes(path, LIMIT)
    if path.suffix.lower() == ".xlsx":
        text, encoding = _first_sheet(path, data), "xlsx"
    else:
        text, encoding = decode(path, data, encoding)
    # Comments are blanked, not cut, so that rows keep their numbers.
    text, comments = re.subn(r"\n#(?:[ #].*)?(?=\n|\Z)", "\n", "\n" + text)
    text = text[1:]
    lines = [
        line[0].strip(" ")[:2000] for line in islice(re.finditer(r".*\S.*", text[: 10**6]), 60)
    ]
    if not lines:
        raise ValueError(f"{path.name} is empty")
    dialect = clevercsv.Detector().detect(re.sub(" +", " ", "\n".join(lines)), delimiters=",;\t| ")
    separator = "," if encoding == "xlsx" else dialect.delimiter if dialect else ""
    if not separator:
        raise ValueError(f"{path.name} has no columns: separate them by commas, semicolons or tabs")

    # The one rule: the data starts at the first row of the usual width that is over half full.
    head = (
        line.strip(" ") + "\n"
        for line in text[: 10**7].split("\n", SAMPLE_ROWS * 5)[: SAMPLE_ROWS * 5]
    )
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
    try:
        rows = [[cells.tidy(cell) for cell in row] for row in islice(reader, SAMPLE_ROWS)]
    except csv.Error as error:
        raise ValueError(f"{path.name} has a quotation mark that never closes") from error
    filled = [sum(map(bool, row)) for row in rows]
    if max(filled) < 2 or not any(filled):
        raise ValueError(f"{path.name} is empty or has only one column")
    width = Counter(
        len(row) for row, n in zip(rows[::-1], filled[::-1], strict=True) if n > 1
    ).most_common(1)[0][0]
    half = max(1, max(n for row, n in zip(rows, filled, strict=True) if len(row) == width) / 2)
    start = next(
        i
        for i, row in enumerate(rows)
        if filled[i] > half
        and width - 1 <= len(row) <= width + 1
        and (len(row) == width or _is_names(row, width))
    )
    first, body = rows[start], [row for row in rows[start + 1 :] if len(row) == width and any(row)]
    if len(first) < width:  # R leaves row names unnamed; others leave off a trailing separator
        first = ["", *first] if any(row[-1] for row in body) else [*first, ""]
    header = _is_header(first, body) if header is None else header
    decimal = decimal or cells.decimal_mark(cell for row in body for cell in row)

    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if separator == " " else separator,
            names=range(width),
            index_col=False,
            skiprows=start + header,
            skip_blank_lines=False,
            skipinitialspace=True,
            na_values=cells.MISSING,
            keep_default_na=False,
            # Unsettled in a file of semicolons, 1.234 must reach the check for ambiguity as text.
            decimal=decimal or ("," if separator == ";" and "." in text else "."),
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise ValueError(
            f"{path.name} has an uneven row: {str(error).split(':')[-1].strip()}"
        ) from error
    frame.index += start + header + 1
    names = [(first[i] if header else "") or f"column {i + 1}" for i in range(width)]
    frame.columns = pd.Index(
        [n if names.index(n) == i else f"{n} ({i + 1})" for i, n in enumerate(names)]
    )
    frame = frame.dropna(how="all")
    full = frame.index[frame.count(axis=1) > half]
    if full.empty:
        raise ValueError(f"{path.name} has no rows of data")
    skipped = {
        "comment": comments,
        "title": sum(map(bool, filled[:start])),
        "footer": int((frame.index > full[-1]).sum()),
    }
    notes = [f"{count} {kind} line(s)" for kind, count in skipped.items() if count]
    frame = frame.loc[: full[-1]]
    unused = [
        name
        for i, name in enumerate(frame)
        if not (header and first[i]) and not frame[name].count()
    ]
    return Grid(frame.drop(columns=unused), encoding, decimal, notes)


def _is_names(row: list[str], width: int) -> bool:
    """Could a row that is one cell off the usual width still be the header?"""
    return not any(map(cells.is_number, row)) and (len(row) < width or not row[-1]) and len(row) > 2


def _is_header(first: list[str], body: list[list[str]]) -> bool:
    """Each column votes on whether its top cell is unlike the rest."""
    votes = 0
    for top, *below in zip(first, *body, strict=False):
        values = [cell.casefold() for cell in below if cell]
        if 2 * sum(map(cells.is_number, values)) > len(values):
            if cells.is_number(top):  # a year could be a name, but not 5.1, nor a value seen below
                votes -= not top.isdigit() or top in values
            else:
                votes += bool(top)
        elif top.casefold() in values:
            votes -= 1
        elif top and (2 * len(set(values)) <= len(values) or not any(map(cells.is_number, first))):
            votes += 1
    return votes > 0 or first == [str(i) for i in range(len(first))]


def _first_sheet(path: Path, data: bytes) -> str:
    try:
        check_size(
            path, sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist), LIMIT
        )
        sheet = pd.read_excel(
            io.BytesIO(data), header=None, dtype=object, na_filter=False, engine="openpyxl"
        )
    except (zipfile.BadZipFile, KeyError) as error:
        raise ValueError(f"{path.name} is not an xlsx workbook, or is damaged") from error
    return sheet.to_csv(header=False, index=False, lineterminator="\n")
