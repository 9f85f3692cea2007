"""A game's result and how it ended."""

import functools
import re

from streaks.core.outcome import Outcome
from streaks.data.game import UNPLAYED
from streaks.data.game_table import UNKNOWN

INVALID_RESULT = -3

_HALF = r"(?:1/2|0?[.,]5|½|=)"
_DASH = r" ?[-:/\u2013\u2014] ?"
_FORFEIT = r" ?\(?(?:ff?|w/?o|forfeit|k)\)?"
_RESULT_PATTERNS = {
    (Outcome.WIN, False): rf"1{_DASH}0|1(?:[.,]0)?|white(?: wins| won)?",
    (Outcome.DRAW, False): rf"{_HALF}(?:{_DASH}{_HALF})?|drawn?",
    (Outcome.LOSS, False): rf"0{_DASH}1|0(?:[.,]0)?|black(?: wins| won)?",
    (Outcome.WIN, True): rf"\+ ?[-:/]? ?-|1(?:f|{_DASH}0{_FORFEIT}|f{_DASH}0f?)",
    (Outcome.LOSS, True): rf"- ?[-:/]? ?\+|0(?:{_DASH}1{_FORFEIT}|f{_DASH}1f?)",
    (UNKNOWN, False): rf"[-+*?/:0 f]*(?:{_FORFEIT})?",
}
# The first match names the termination. "Time forfeit" must precede "forfeit".
_TERMINATION_PATTERNS = {
    "timeout": r"time",
    UNPLAYED: r"unplayed|not played|\bbye\b|forfeit|walk.?over|\bw/o\b|default|no.?(show|start)"
    r"|kampflos|forfait|incomparecencia",
    "checkmate": r"(?<!stale)mate",
    "resignation": r"resign",
    "agreement": r"agree",
    "repetition": r"repetition",
    "stalemate": r"stalemate",
    "insufficient material": r"insufficient",
    "fifty moves": r"50|fifty",
    "abandoned": r"abandon",
    "rules infraction": r"cheat|infraction",
    "adjudication": r"adjudicat",
    "normal": r"normal|^draw$",
}
_BYE = re.compile(
    r"(?i)(\W|full|half|zero|1/2|point|requested|pairing)*(bye|spielfrei|freilos|exempt|descanso"
    r"|not paired|unpaired|no opponent)(\W|bye|full|half|zero|point)*"
)


def parse_result_tag(text: str) -> tuple[int, bool]:
    """Return White's outcome, UNKNOWN or INVALID_RESULT, and whether the game was forfeited.

    >>> [parse_result_tag(text) for text in ("1-0", "½-½", "-/+", "*", "2-0")]
    [(2, False), (1, False), (0, True), (-1, False), (-3, False)]
    """
    for (outcome, is_forfeit), pattern in _RESULT_PATTERNS.items():
        if re.fullmatch(pattern, text, re.IGNORECASE):
            return int(outcome), is_forfeit
    return INVALID_RESULT, False


def classify_termination(text: str) -> str:
    """Reduce a Termination tag or a service's status to a standard term.

    >>> [classify_termination(text) for text in ("Bye_1 won on time", "Time forfeit", "noStart")]
    ['timeout', 'timeout', 'unplayed']
    """
    # chess.com's tag begins with the winner's name.
    return _classify_reason(text.rpartition(" won ")[2].lower())


@functools.lru_cache(maxsize=256)
def _classify_reason(reason: str) -> str:
    if reason.isascii():
        for term, pattern in _TERMINATION_PATTERNS.items():
            if re.search(pattern, reason):
                return term
    return "other" if reason.strip("?- ") else ""


def is_bye_name(name: str) -> bool:
    return bool(_BYE.fullmatch(name))
