"""Keeping labels in any script free of empty boxes."""

from collections.abc import Sequence

import matplotlib as mpl
from matplotlib import font_manager


def drawable(labels: Sequence[str]) -> list[str]:
    """Return the labels, with "[1]", "[2]"… by position for any that no installed font can draw.

    Installed fonts that the labels need are added to Matplotlib's list, so call it before drawing.
    """
    families = list(mpl.rcParams["font.family"])
    missing = {ord(character) for label in labels for character in label}
    regular = [
        f for f in font_manager.fontManager.ttflist if (f.weight, f.style) == (400, "normal")
    ]
    for font in sorted(regular, key=lambda f: (f.name not in families, f.name)):
        if missing and "Last Resort" not in font.name:  # that font's glyphs are the boxes
            covered = missing.intersection(font_manager.get_font(font.fname).get_charmap())
            missing -= covered
            if covered and font.name not in families:
                families.append(font.name)
    mpl.rcParams["font.family"] = families
    return [
        label if missing.isdisjoint(map(ord, label)) else f"[{i}]"
        for i, label in enumerate(labels, 1)
    ]
