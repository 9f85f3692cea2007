"""Choose the fonts for a chart's text, which can hold names in any script."""

import functools
import unicodedata
from pathlib import Path

import matplotlib
from matplotlib import font_manager

from streaks.core.progress import logger

DEFAULT_FAMILY = "DejaVu Sans"  # bundled with matplotlib

_REGULAR_WEIGHT = 400
_PLACEHOLDER_FAMILY_PREFIX = "Last Resort"  # has a box for every character


def find_font_families(text: str) -> list[str]:
    """Return the default family, then installed ones for the characters that it lacks."""
    characters = frozenset(char for char in text if not char.isascii())
    default_path = font_manager.findfont(DEFAULT_FAMILY)
    return list(_find_covering_families(characters - _find_covered(default_path, characters)))


def _find_covered(font_path: str, characters: frozenset[str]) -> frozenset[str]:
    if not characters:
        return characters
    font = font_manager.get_font(font_path)
    return frozenset(char for char in characters if font.get_char_index(ord(char)))


@functools.cache
def _find_covering_families(characters: frozenset[str]) -> tuple[str, ...]:
    families = [DEFAULT_FAMILY]
    paths = {
        font.name: font.fname
        for font in font_manager.fontManager.ttflist
        if (font.weight, font.style) == (_REGULAR_WEIGHT, "normal")
        and not font.name.startswith(_PLACEHOLDER_FAMILY_PREFIX)
    }
    for family in sorted(paths, key=lambda name: ("Sans" not in name, "Mono" in name, name)):
        # matplotlib's cached font list can name a file that has since been removed.
        if Path(paths[family]).exists() and (covered := _find_covered(paths[family], characters)):
            families.append(family)
            characters -= covered
    if characters:
        script = unicodedata.name(min(characters), "Symbols").split()[0]
        logger.warning(
            "No installed font has %s, which the chart shows as boxes. Install Noto Sans %s, "
            "then delete the font list in %s.",
            " ".join(sorted(characters)[:5]),
            "CJK" if script in ("CJK", "HANGUL", "HIRAGANA", "KATAKANA") else script.title(),
            matplotlib.get_cachedir(),
        )
    return tuple(families)
