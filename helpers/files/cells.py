"""What a cell means: a number, a word, or nothing."""

import re
import unicodedata
from collections.abc import Iterable

MISSING = ["", "?", "-", "NA", "na", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null"]
_NUMBER = (
    r"[+-]?[$€£¥]?(\d+|[1-9]\d{0,2}([%s ']\d{3})+|(?=[%s]\d))([%s]\d*)?([eE][+-]?\d+)?( ?[%%€])?"
)
NUMBER = {".": re.compile(_NUMBER % tuple(",..")), ",": re.compile(_NUMBER % tuple(".,,"))}


def tidy(cell: object) -> str:
    """Return a cell's text in plain characters with single spaces, or "" if it is missing."""
    text = " ".join(unicodedata.normalize("NFKC", str(cell)).replace("−", "-").split())
    return "" if text in MISSING else text


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in NUMBER.values())


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the mark for which more cells are numbers. `1,234` suits both, and tells nothing."""
    lead = sum(bool(NUMBER["."].fullmatch(c)) - bool(NUMBER[","].fullmatch(c)) for c in cells)
    return "." if lead > 0 else "," if lead < 0 else None


def to_number(cell: str, decimal: str) -> float:
    """Return the cell's value, or NaN if it is not a number."""
    if not NUMBER[decimal].fullmatch(cell):
        return float("nan")
    return float(re.sub(f"[^\\deE+\\-{decimal}]", "", cell).replace(",", "."))
