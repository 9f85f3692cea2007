"""Which site a game is from, and its event, variant and rating status there."""

import re

from streaks.core.options import Site
from streaks.data.game import STANDARD
from streaks.data.game_table import UNKNOWN, Event

COACH_EVENT = "Play vs Coach"  # coach games share addresses, so theirs is no id

# A database's "chess.com INT" is an event among over-the-board ones, with FIDE ratings.
_SITE_PATTERNS: dict[Site, re.Pattern[str]] = {
    "chess.com": re.compile(r"(?i)(https?://)?(www\.)?chess ?\.?com(?!\w|.* INT$).*"),
    "lichess": re.compile(r"(?i)(https?://)?lichess(\.org)?/?( (?!INT$).*)?"),
}
_VARIANT_BY_ALIAS = {
    **dict.fromkeys(
        ["", "chess", "normal", "classical", "none", "standardchess", "regular"], STANDARD
    ),
    **dict.fromkeys(["fischerandom", "fischerrandom", "freestyle", "960", "frc"], "chess960"),
    "3check": "threecheck",
}
_FLAG_BY_TEXT = {
    **dict.fromkeys(["true", "yes", "y", "1", "rated"], 1),
    **dict.fromkeys(["false", "no", "n", "0", "casual", "unrated"], 0),
}
_SHUFFLED_POSITION = re.compile(r"(?!rnbqkbnr)[rnbqk]{8}/p{8}/8/8/8/8/P{8}/")
_SIMUL = re.compile(r"(?i)\b(sim\d*|simul\w*|handicap)\b")
_CHESSCOM_GENERIC_EVENT = re.compile(r"(?i)(live chess|let's play|play vs|daily chess|\??$)")
_CHESSCOM_TOURNAMENT_WORD = re.compile(r"(?i)titled.tue|\b(arena|swiss|tournament)\b")
_LICHESS_SINGLE_GAME = re.compile(
    r"(rated|casual) .*game|\w*bullet|blitz|rapid|classical|correspondence|\??"
)
_LICHESS_EVENT_URL = re.compile(r"lichess\.org/(?:tournament|swiss)/(\w{8})")


def detect_site(site_tag: str) -> Site:
    """Return the site of a game that has no address."""
    return next((site for site, p in _SITE_PATTERNS.items() if p.fullmatch(site_tag)), "otb")


def parse_flag(text: str) -> int:
    """Return 1, 0 or UNKNOWN."""
    return _FLAG_BY_TEXT.get(text.lower(), UNKNOWN)


def normalize_variant(name: str, is_casual: bool = False) -> str:
    key = re.sub(r"[^a-z0-9]", "", name.lower())
    # A rated game from a set position counts towards the standard rating.
    return STANDARD if key == "fromposition" and not is_casual else _VARIANT_BY_ALIAS.get(key, key)


def is_chess960_position(fen: str) -> bool:
    """Return whether `fen` is a Chess960 starting position other than the standard one."""
    if not _SHUFFLED_POSITION.match(fen):
        return False
    import chess

    try:
        return chess.BaseBoard(fen.split()[0]).chess960_pos() is not None
    except ValueError:
        return False


def build_chesscom_event(event_tag: str, tournament_url: str) -> Event:
    """Take a tournament's id from its address, and its name too if the Event tag is generic.

    >>> build_chesscom_event("Live Chess", "chess.com/tournament/live/-arena-kings-3006855")
    Event(id='3006855', name='Arena Kings', place='')
    """
    slug = tournament_url.rstrip("/").rpartition("/")[2]
    # Only a live event's closing number is unique: a daily one can end in a rating range.
    numbered = re.fullmatch(r"(.*?)-?(\d{6,})", slug)
    words, event_id = numbered.groups() if numbered else (slug, slug)
    name = " ".join(word.capitalize() for word in words.split("-") if word)
    return Event(event_id, name if name and _CHESSCOM_GENERIC_EVENT.match(event_tag) else event_tag)


def describe_event(
    site: Site, event_tag: str, tournament_tag: str, place: str, has_round: bool
) -> tuple[Event, bool, bool]:
    """Return a game's event, whether it is a tournament, and whether it is an exhibition."""
    if site == "otb":
        is_simul = bool(_SIMUL.search(event_tag))
        return Event("", event_tag, place), not is_simul, is_simul
    if site == "chess.com":
        is_named = not _CHESSCOM_GENERIC_EVENT.match(event_tag)
        is_event_download = is_named and (has_round or _CHESSCOM_TOURNAMENT_WORD.search(event_tag))
        event = build_chesscom_event(event_tag, tournament_tag)
        return event, bool(tournament_tag or is_event_download), False
    name = event_tag.lower()
    is_simul = name.endswith(" simul") or "/simul/" in name
    is_single_game = _LICHESS_SINGLE_GAME.fullmatch(name) and not tournament_tag
    address = _LICHESS_EVENT_URL.search(f"{event_tag} {tournament_tag}")
    event = Event(address[1] if address else "", event_tag)
    return event, not (is_simul or is_single_game), is_simul


def determine_rated(site: Site, event_tag: str, rated_tag: str, has_rating_change: bool) -> int:
    """Return 1, 0 or UNKNOWN. `rated_tag` is a table's column, or empty."""
    if (flag := parse_flag(rated_tag)) != UNKNOWN:
        return flag
    if site != "lichess":
        return 0 if event_tag == COACH_EVENT else UNKNOWN
    if has_rating_change or event_tag.lower().startswith("rated "):
        return 1
    return UNKNOWN if rated_tag and not event_tag.lower().startswith("casual ") else 0
