"""Round labels, such as `7`, `3.12` (round 3, board or game 12) and `Round 7`."""

import re

import numpy as np

from streaks.core.arrays import IntArray
from streaks.data.categorical import Categorical

NO_ROUND = -1
MAX_ROUND_COUNT = 200  # of one event; a higher Round is a serial number

_ROUND = re.compile(r"(?i)(?:r(?:ou)?n?d?\.?\s*|runde\s*)?(\d{1,9}(?:[.,/]\d{1,9})*)(?:\.\??)?")


def parse_round(label: str) -> tuple[int, ...]:
    """Return the numbers in a round label, or an empty tuple if it has none.

    >>> [parse_round(label) for label in ("3.12", "Round 7", "7.0", "?")]
    [(3, 12), (7,), (7,), ()]
    """
    if not (match := _ROUND.fullmatch(label)):
        return ()
    round_number, *subnumbers = map(int, re.split("[.,/]", match[1]))
    return (round_number, *subnumbers) if any(subnumbers) else (round_number,)


def compute_round_numbers(labels: Categorical[str]) -> IntArray:
    """Return each game's round without its board, or NO_ROUND."""
    return labels.to_array(lambda label: (*parse_round(label), NO_ROUND)[0], np.int64)


def compute_round_ranks(labels: Categorical[str]) -> IntArray:
    """Return integers that sort as the whole labels do, or NO_ROUND."""
    rounds = labels.map(parse_round)
    ranks = {numbers: rank for rank, numbers in enumerate(sorted(rounds.categories))}
    return rounds.to_array(lambda numbers: ranks[numbers] if numbers else NO_ROUND, np.int64)
