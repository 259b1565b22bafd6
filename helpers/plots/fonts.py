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
    installed = sorted(
        {font.name for font in font_manager.fontManager.ttflist if font.weight == 400}
    )
    for family in [*families, *installed]:
        if missing and "Last Resort" not in family:  # that font's glyphs are the boxes
            font = font_manager.get_font(
                font_manager.findfont(font_manager.FontProperties([family]))
            )
            if covered := missing.intersection(font.get_charmap()):
                missing -= covered
                families += [family] * (family not in families)
    mpl.rcParams["font.family"] = families
    return [
        label if missing.isdisjoint(map(ord, label)) else f"[{i}]"
        for i, label in enumerate(labels, 1)
    ]
