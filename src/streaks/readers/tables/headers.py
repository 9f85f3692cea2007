"""Which column of a table holds which PGN tag."""

from collections.abc import Mapping, Sequence

from streaks.core.errors import InputError
from streaks.readers.tables.chunk import find_column, normalize_header
from streaks.readers.tables.entry_lists import is_entry_list_header
from streaks.readers.tags.declarations import DECLARATION_TAGS

REQUIRED_TAGS = ("white", "black", "result")


def _list_side_synonyms(color: str) -> dict[str, tuple[str, ...]]:
    names = "{}name {}player {}username {}playername player{} name{} players{}username {}id"
    ratings = "{}rating rating{} elo{} {}rtg {}playerrating players{}rating"
    return {
        color: tuple(names.replace("{}", color).split()),
        f"{color}elo": tuple(ratings.replace("{}", color).split()),
        f"{color}ratingdiff": (),
        f"{color}result": (),
    }


# Each tag's other headers, normalized, in order of preference.
_SYNONYMS: dict[str, tuple[str, ...]] = {
    **_list_side_synonyms("white"),
    **_list_side_synonyms("black"),
    "result": ("gameresult", "outcome", "winner", "score", "res"),
    "date": (
        *("endedat", "lastmoveat", "datetime", "timestamp", "gamedate", "dateplayed", "playedat"),
        *("playedon", "createdat", "startdate", "eventdate"),
    ),
    **dict.fromkeys(("year", "month", "day"), ()),
    "color": ("colour", "side"),
    "event": ("eventname", "tournamentname", "competition"),
    "site": ("location", "place", "venue", "city", "platform"),
    "round": ("rd", "rnd", "roundnumber", "roundno"),
    "board": ("boardnumber", "table"),
    "link": ("url", "gameurl", "gamelink"),
    "gameid": ("id",),
    "timecontrol": ("tc", "clock"),
    "incrementcode": ("timeincrement",),
    "timeclass": ("speed", "timecategory"),
    "variant": ("rules",),
    "termination": ("victorystatus", "status"),
    "plycount": ("plies", "ply", "halfmoves", "turns"),
    "moves": ("movetext", "an", "san", "movelist"),
    "rated": ("israted",),
    "tournament": ("tournamenturl",),
    **dict.fromkeys(("utcdate", "utctime", "enddate", "endtime", "starttime", "time"), ()),
    **dict.fromkeys(("fen", "pgn", "studyname", "chaptername", "broadcastname"), ()),
    **dict.fromkeys(DECLARATION_TAGS, ()),
}


def resolve_columns(header: Sequence[str], overrides: Mapping[str, str]) -> dict[str, int]:
    """Return the column index of each tag that `header` has. `overrides` maps tags to headers."""
    indices = {}
    for name, column in overrides.items():
        if (index := find_column(header, [normalize_header(column)])) is None:
            raise InputError(
                f"`columns` names the header {column!r}, which it lacks. "
                f"It has {', '.join(map(repr, header[:30]))}."
            )
        indices[_resolve_tag_name(name)] = index
    unclaimed = ["" if index in indices.values() else cell for index, cell in enumerate(header)]
    for tag, synonyms in _SYNONYMS.items():
        if tag not in indices and (index := find_column(unclaimed, (tag, *synonyms))) is not None:
            indices[tag] = index
    return indices


def is_game_header(cells: Sequence[str], overrides: Mapping[str, str]) -> bool:
    """A header that lacks a needed column passes too, so that the column can be named."""
    names = set(map(normalize_header, cells))
    names |= {
        _resolve_tag_name(name)
        for name, column in overrides.items()
        if normalize_header(column) in names
    }
    tags = {tag for tag, synonyms in _SYNONYMS.items() if names.intersection((tag, *synonyms))}
    has_tags = "pgn" in tags or len(tags) >= 3 or len(tags.intersection(REQUIRED_TAGS)) >= 2
    return has_tags or is_entry_list_header(cells)


def _resolve_tag_name(name: str) -> str:
    key = normalize_header(name)
    for tag, synonyms in _SYNONYMS.items():
        if key == tag or key in synonyms:
            return tag
    raise InputError(
        f"`columns` has the name {name!r}, which is not a tag that is read. Use White, Black, "
        "Result, Date, WhiteElo, BlackElo, Event, Site, Round, TimeControl, Moves or a like tag."
    )
