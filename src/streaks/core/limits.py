"""Limits of size, set far above real use. docs/data.md lists them for users."""

from numbers import Real

from streaks.core.errors import InputError

MIB = 1 << 20

MAX_GAME_COUNT = 5_000_000
MAX_ITERATIONS = 10**12
MAX_CHECK_ITERATIONS = 10**7
MAX_RATING = 5000
MAX_THREAD_COUNT = 1024
MAX_STREAK_LENGTH = 1_000_000
MAX_GAME_BYTES = 4 * MIB  # one PGN line, one PGN game or one line of a Lichess stream
MAX_DOCUMENT_BYTES = 256 * MIB  # one chess.com month, one JSON value or one CSV file
MAX_JSON_VALUE_COUNT = 6_000_000  # inside one JSON document, other than a top-level array
MAX_UNREADABLE_COUNT = 100_000  # in one file
MAX_WORKBOOK_CELL_COUNT = 10_000_000  # in one sheet's used range
MAX_EXPANSION_RATIO = 100  # of an archive that expands beyond MAX_UNCHECKED_EXPANSION_BYTES
MAX_UNCHECKED_EXPANSION_BYTES = 64 * MIB
MAX_EXACT_STEPS = 10**11
MAX_EXACT_CELLS = 5 * 10**7
MAX_MATCH_GAME_COUNT = 1_000_000
MAX_MATCH_HORIZON = 20_000_000
MAX_MATCH_ITERATIONS = 10**9
MAX_FORECAST_PLAYER_COUNT = 3000
MAX_SWISS_ROUND_COUNT = 30
MAX_FORECAST_CELLS = 10**11  # iterations times players times rounds


def validate_range(name: str, value: float, low: float, high: float) -> None:
    """Raise `InputError` unless `low <= value <= high`. `name` is a parameter or a description."""
    if not isinstance(value, Real):
        raise InputError(f"{_quote_parameter(name)} must be a number, not {value!r}.")
    if not low <= value <= high:
        raise InputError(
            f"{_quote_parameter(name)} must be from {low:,} to {high:,}, not {value:,}."
        )


def validate_integer(name: str, value: float, low: int, high: int) -> int:
    """Convert any integral number in range, such as 1e6 or a numpy scalar, to `int`."""
    validate_range(name, value, low, high)
    if value != int(value):
        raise InputError(f"{_quote_parameter(name)} must be an integer, not {value}.")
    return int(value)


def _quote_parameter(name: str) -> str:
    return f"`{name}`" if name.isidentifier() else name
