"""What the tags EventRounds, EventType and MissingRounds say of a game's event."""

import re

from streaks.core.options import System
from streaks.data.field_source import EventDeclaration

DECLARATION_TAGS = ("eventrounds", "eventtype", "missingrounds")

_SYSTEM_PATTERNS: dict[System, str] = {
    "swiss": r"swiss",
    "round-robin": r"round.?robin|^tourn|^match",
    "knockout": r"knock|^k\.?o\b",
}


def parse_declaration(round_count: str, event_type: str, missing_rounds: str) -> EventDeclaration:
    """
    >>> parse_declaration("11", "Individual: Swiss-System", "1,4")
    EventDeclaration(round_count=11, system='swiss', missing_rounds=(1, 4), is_incomplete=True)
    """
    systems = (
        s for s, pattern in _SYSTEM_PATTERNS.items() if re.search(pattern, event_type.lower())
    )
    return EventDeclaration(
        int(round_count) if re.fullmatch(r"[0-9]{1,3}", round_count) else 0,
        next(systems, None),
        tuple(map(int, re.findall(r"\b[0-9]{1,3}\b", missing_rounds))),
        bool(missing_rounds),
    )
