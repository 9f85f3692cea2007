"""Change the tags of a service's PGN, and leave its moves as they are."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from streaks.core.options import System
from streaks.core.text import sanitize_text
from streaks.data.rounds import parse_round

MISSING_ROUNDS_TAG = "MissingRounds"
UNKNOWN_ROUNDS = "?"
NOT_OVER = "The event is not over."

_TAG_SECTION = re.compile(r'(?m)((?:^\[\w+ ".*"\][ \t]*(?:\n|\Z))+)')
_TAG = re.compile(r'\[(\w+) "(.*)"\]')
_ROSTER = ("Event", "Site", "Date", "Round", "White", "Black", "Result")
_EVENT_TYPES = {"swiss": "swiss", "round-robin": "tourn", "knockout": "k.o."}


class PgnGame(NamedTuple):
    tags: dict[str, str]
    movetext: str

    @property
    def round_number(self) -> int:
        return (*parse_round(self.tags.get("Round", "")), 0)[0]

    @property
    def is_unfinished(self) -> bool:
        return self.tags.get("Result") == "*"

    def set_tags(self, **tags: str) -> "PgnGame":
        return self._replace(tags=self.tags | tags)


class Snapshot(NamedTuple):
    """All of a tournament's games that are at hand. `problem` says why any are missing."""

    games: list[PgnGame]
    round_count: int = 0
    system: System | None = None
    missing_rounds: tuple[int, ...] = ()
    problem: str = ""


def split_games(text: str) -> list[PgnGame]:
    r"""
    >>> split_games('[White "A \\"B\\""]\n\n1. e4 {\n[%clk 0:01:00]} *\n')
    [PgnGame(tags={'White': 'A "B"'}, movetext='1. e4 {\n[%clk 0:01:00]} *')]
    """
    parts = _TAG_SECTION.split(text.replace("\r\n", "\n").lstrip("\ufeff"))
    return [
        PgnGame(
            {name: re.sub(r'\\(["\\])', r"\1", value) for name, value in _TAG.findall(section)},
            movetext.strip(),
        )
        for section, movetext in zip(parts[1::2], parts[2::2], strict=True)
    ]


def format_snapshot(snapshot: Snapshot) -> str:
    """Every game declares what the file lacks, so that joining or splitting files loses nothing."""
    missing_rounds = ",".join(map(str, snapshot.missing_rounds)) or UNKNOWN_ROUNDS
    declaration = {
        "EventRounds": str(snapshot.round_count or ""),
        "EventType": _EVENT_TYPES.get(snapshot.system or "", ""),
        MISSING_ROUNDS_TAG: missing_rounds if snapshot.problem else "",
    }
    declared = {name: value for name, value in declaration.items() if value}
    return "".join(_format_game(game, declared) for game in snapshot.games)


def _format_game(game: PgnGame, declaration: dict[str, str]) -> str:
    own_tags = {name: value for name, value in game.tags.items() if name != MISSING_ROUNDS_TAG}
    tags = dict.fromkeys(_ROSTER, "?") | {"Date": "????.??.??"} | own_tags | declaration
    values = (re.sub(r'["\\]', r"\\\g<0>", sanitize_text(value)) for value in tags.values())
    lines = "".join(f'[{name} "{value}"]\n' for name, value in zip(tags, values, strict=True))
    return f"{lines}\n{game.movetext or tags['Result']}\n\n"


def read_missing_rounds(games: Iterable[PgnGame]) -> set[int]:
    labels = {game.tags.get(MISSING_ROUNDS_TAG, "") for game in games}
    return {int(number) for label in labels for number in re.findall("[0-9]{1,3}", label)}
