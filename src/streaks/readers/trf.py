"""Read FIDE's Tournament Report File, TRF16: one line a player, with ten columns a round."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import IO, NamedTuple

import numpy as np

from streaks.core.dates import count_date_order_votes, decide_date_order, parse_timestamp
from streaks.core.errors import InputError
from streaks.data.categorical import Categorical
from streaks.readers.archives import read_document
from streaks.readers.batch import ReadOptions, UnparsedBatch
from streaks.readers.decoding import decode_text
from streaks.readers.tables.chunk import TableChunk
from streaks.readers.tables.games import read_tag_chunk

PLAYER_LINE = re.compile(rb"(?:\A|[\r\n])001 [ \d]{3}\d [^\r\n]{38}")

_BYE_NAME = "BYE"
_NUMBER, _NAME, _RATING, _POINTS = slice(4, 8), slice(14, 47), slice(48, 52), slice(80, 84)
_FIRST_ROUND_COLUMN, _ROUND_WIDTH = 91, 10
_OPPONENT, _COLOR, _RESULT = slice(0, 4), slice(5, 6), slice(7, 8)
_ROUND_DATE = re.compile(r"(\d\d)[/.](\d\d)[/.](\d\d)")

# From the codes on White's and Black's lines to the PGN result, and whether the game was rated.
_RESULTS = {
    ("1", "0"): ("1-0", "true"),
    ("=", "="): ("1/2", "true"),
    ("0", "1"): ("0-1", "true"),
    ("W", "L"): ("1-0", "false"),
    ("D", "D"): ("1/2", "false"),
    ("L", "W"): ("0-1", "false"),
    ("+", "-"): ("+/-", "false"),
    ("-", "+"): ("-/+", "false"),
    ("-", "-"): ("-/-", "false"),
    ("", ""): ("*", ""),
    ("Z", "Z"): ("*", ""),
}
_BYE_RESULTS = {**dict.fromkeys("1W+FU", "1-0"), **dict.fromkeys("=DH", "1/2")}


class Cell(NamedTuple):
    """One player's round. `opponent` is a starting number, or 0."""

    opponent: int = 0
    color: str = ""
    result: str = ""


class PlayerLine(NamedTuple):
    line: int
    name: str
    rating: str
    cells: list[Cell]

    def get_cell(self, round_index: int) -> Cell:
        return self.cells[round_index] if round_index < len(self.cells) else Cell()


class TrfGame(NamedTuple):
    """A pairing or a bye. The fields from `round` on are PGN tags."""

    line: int
    error: str
    round: str
    white: str
    whiteelo: str
    black: str = _BYE_NAME
    blackelo: str = ""
    result: str = "*"
    rated: str = "false"
    termination: str = ""

    @property
    def is_pairing(self) -> bool:
        return self.black != _BYE_NAME


class TrfReport(NamedTuple):
    """`headers` has each other kind of line by its first three characters."""

    headers: dict[str, str]
    games: list[TrfGame]


def read_trf(stream: IO[bytes], options: ReadOptions) -> Iterator[UnparsedBatch]:
    # The standard ends lines with CR, which the decoder would take for a sign of MacRoman.
    data = re.sub(rb"\r\n?", b"\n", read_document(stream))
    headers, games = parse_trf(decode_text(data, options.encoding))
    values = {code: line[4:].strip() for code, line in headers.items()}
    place = values.get("022", "")
    is_lichess = "lichess.org/" in place
    event_tags = {
        "event": values.get("012", ""),
        "site": "lichess.org" if is_lichess else place,
        "tournament": place if is_lichess else "",
        "timecontrol": values.get("122", ""),
        "eventrounds": values.get("XXR") or values.get("142", ""),
        "eventtype": values.get("092", ""),
    }
    lines, errors, *columns = zip(*games, strict=True)
    tags = dict(zip(TrfGame._fields[2:], columns, strict=True))
    start_date = _parse_start_date(values.get("042", ""), values.get("052", ""))
    dates = {label: _parse_round_date(headers, label) or start_date for label in set(tags["round"])}
    tags["date"] = tuple(map(dates.get, tags["round"]))
    tags |= {name: (value,) * len(games) for name, value in event_tags.items()}
    chunk = TableChunk(list(tags), np.array(lines), list(tags.values()).__getitem__)
    yield from read_tag_chunk(chunk, ReadOptions(), Categorical.from_values(errors))


def parse_trf(text: str) -> TrfReport:
    """A game is on both players' lines, and is listed once. Rounds that score nothing are not."""
    headers, players = {}, {}
    for number, line in enumerate(re.split(r"\r\n?|\n", text.lstrip("\ufeff")), 1):
        if not line.startswith("001 "):
            headers[line[:3]] = line
        elif (start_number := _parse_number(line[_NUMBER], number)) in players:
            raise InputError(f"line {number:,} repeats the starting number {start_number}.")
        else:
            players[start_number] = _parse_player_line(line, number)
    name_counts = Counter(player.name.casefold() for player in players.values())
    for start_number, player in players.items():
        if name_counts[player.name.casefold()] > 1 or not player.name:
            players[start_number] = player._replace(name=f"{player.name} #{start_number}".strip())
    games = [game for start_number in players for game in _list_games(players, start_number)]
    return TrfReport(headers, sorted(games, key=lambda game: int(game.round or 0)))


def _parse_number(text: str, line: int) -> int:
    if not re.fullmatch(r" *[0-9]* *", text):
        raise InputError(f"line {line:,} has {text!r} in the columns of a TRF starting number.")
    return int(text.strip() or 0)


def _parse_player_line(line: str, number: int) -> PlayerLine:
    if not re.fullmatch(r" *\d+[.,]\d", line[_POINTS]):
        # Some programs pad a name to its width in bytes, not in characters.
        shortfall = len(line[_NAME].encode(errors="replace")) - len(line[_NAME])
        name_end = _NAME.stop - shortfall
        line = line[:name_end] + " " * shortfall + line[name_end:]
    cells = []
    for start in range(_FIRST_ROUND_COLUMN, len(line.rstrip()), _ROUND_WIDTH):
        text = line[start : start + _ROUND_WIDTH]
        opponent = _parse_number(text[_OPPONENT], number)
        cells.append(Cell(opponent, text[_COLOR].lower(), text[_RESULT].strip().upper()))
    return PlayerLine(number, line[_NAME].strip(), line[_RATING].strip(), cells)


def _list_games(players: dict[int, PlayerLine], start_number: int) -> Iterator[TrfGame]:
    player = players[start_number]
    if not any(cell.opponent or cell.result in _BYE_RESULTS for cell in player.cells):
        yield TrfGame(player.line, "", "", player.name, player.rating, termination="unplayed")
    for index, cell in enumerate(player.cells):
        game = TrfGame(player.line, "", str(index + 1), player.name, player.rating)
        opponent = players.get(cell.opponent)
        if not cell.opponent:
            if cell.result in _BYE_RESULTS:
                yield game._replace(result=_BYE_RESULTS[cell.result], termination="unplayed")
        elif not opponent or (other := opponent.get_cell(index)).opponent != start_number:
            yield game._replace(error=f"in round {index + 1}, the opponent's line lacks this game")
        elif (cell.color != "w", cell.color == "b", start_number) <= (
            other.color != "w",
            other.color == "b",
            cell.opponent,
        ):
            result, rated = _RESULTS.get((cell.result, other.result), ("*", None))
            yield game._replace(
                error=""
                if rated is not None
                else f"in round {index + 1}, the two results conflict",
                black=opponent.name,
                blackelo=opponent.rating,
                result=result,
                rated=rated or "",
                termination="unplayed" if cell.result in ("+", "-") else "",
            )


def _parse_start_date(start: str, end: str) -> str:
    """Dates are free text. Return only the year of one that is ambiguous or unreadable."""
    start, end = (re.sub(r"(?<=\d\.) +", "", text) for text in (start, end))
    with contextlib.suppress(ValueError, InputError):
        return parse_timestamp(start, decide_date_order(count_date_order_votes([start, end])))
    return match[0] if (match := re.search(r"\b[12]\d{3}\b", start)) else ""


def _parse_round_date(headers: dict[str, str], label: str) -> str:
    start = _FIRST_ROUND_COLUMN + _ROUND_WIDTH * (int(label or 1) - 1)
    if match := _ROUND_DATE.match(headers.get("132", ""), start):
        with contextlib.suppress(ValueError):
            return datetime.strptime("/".join(match.groups()), "%y/%m/%d").date().isoformat()
    return ""
