"""Sanitize, normalize and format text from a user or a service."""

import functools
import re
import unicodedata

_WORD = re.compile(r"[^\W_]+")
_FORMULA = re.compile(r"'*([=+\-@]|\d+\.\d*0$)")
_BIDI_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufffe\uffff")


def sanitize_text(text: str) -> str:
    r"""Return one line with no control characters, which a terminal or an SVG file would act on.

    >>> sanitize_text(" a\x1b[2J \n b ")
    'a [2J b'
    """
    if text.isascii() and text.isprintable() and "  " not in text:
        return text.strip()
    if not text.isprintable():
        text = "".join(
            " " if unicodedata.category(char) in ("Cc", "Cs") or char in _BIDI_CONTROLS else char
            for char in text
        )
    return " ".join(unicodedata.normalize("NFC", text).split())


def normalize_player_name(name: str) -> str:
    """Return a key that is equal for names that differ only in letter case or spacing."""
    return sanitize_text(name).casefold()


@functools.lru_cache(maxsize=1 << 16)
def normalize_event_name(name: str) -> str:
    """Return the words of `name` in lower case. chess.com writes events with hyphens or spaces."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", name).casefold()))


def escape_csv_cell(text: str) -> str:
    """Keep a spreadsheet from running a name as a formula, or reading round 3.10 as 3.1."""
    return f"'{text}" if _FORMULA.match(text) else text


def unescape_csv_cell(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def format_count(number: int, noun: str, plural: str = "") -> str:
    """
    >>> format_count(1, "game"), format_count(1200, "loss", "losses")
    ('1 game', '1,200 losses')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def format_name_counts(names: dict[str, int]) -> str:
    return ", ".join(f'"{name}" ({games:,})' for name, games in names.items())
