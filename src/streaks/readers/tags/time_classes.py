"""A game's time class, from its clock or else from the words in its tags."""

import re
from typing import NamedTuple, get_args

from streaks.core.options import Site, TimeClass
from streaks.core.values import normalize_time_control, parse_time_control
from streaks.data.site_rules import SITE_RULES, classify_clock

_NUMBER = r"(\d{1,5}(?:[.,]\d+)?)"
_HOURS = re.compile(rf"{_NUMBER} ?(?:h|hrs?|hours?|std)(?![a-z])")
_MINUTES = re.compile(rf"{_NUMBER} ?(?:(?:m|mn|min[a-z]*)(?![a-z])|['\u2019](?!['\u2019]))")
_SECONDS = re.compile(rf"{_NUMBER} ?(?:(?:s|spm|se[ckg][a-z]*)(?![a-z])|''|[\"\u201d])")
_GAME_IN_MINUTES = re.compile(r"\bg(?:ame)? ?(?:/|in) ?(\d{1,3})(?:\D{0,3}(?:\+|d|inc) ?(\d\d?))?")
_BARE_CLOCK = re.compile(r"(?:(\d\d)/)?(\d{1,5})(?:/(\d\d))?(?:[+|](\d{1,3}))?(?![\d.]).*")
_MAX_MINUTES = 180
_MIN_CLASSICAL_INCREMENT = 5

_EVENT_PATTERNS: dict[TimeClass, re.Pattern[str]] = {
    "daily": re.compile(r"(?i)\b(corr|correspondence|e-?mail|iccf)\b|^let's play|^daily"),
    "ultrabullet": re.compile(r"(?i)ultrabullet"),
    "bullet": re.compile(r"(?i)(?<!ultra)bullet|lightning"),
    "blitz": re.compile(r"(?i)blitz|\bspeed|titled.tue|\b[1-5]'|armageddon|sudden death"),
    "rapid": re.compile(r"(?i)(?<!cedar )(?<!grand )rapid|\bactive\b|schnellschach|\bquick\b"),
    "classical": re.compile(r"(?i)\bclassical\b"),
}
_TIEBREAK = re.compile(r"(?i)\btb\d*\b|\btie-? ?break|\bplay-?off|\bplof\b|\bblind")
_KNOCKOUT = re.compile(r"(?i)world cup|\bwch\b.*\bk\.?o\b")
# Game 3 or later of a knockout match, as in round 2.3.
TIEBREAK_ROUND = re.compile(r"\d\.[3-9]")
FIRST_RAPID_TIEBREAK_YEAR = 1988


class EventHint(NamedTuple):
    """What an event's name says. `named` lists the time classes that it mentions."""

    named: tuple[TimeClass, ...]
    is_tiebreak: bool
    is_knockout: bool


class TimeClassGuess(NamedTuple):
    time_class: TimeClass
    is_assumed: bool = False


def parse_event_hint(event: str) -> EventHint:
    if clock := _GAME_IN_MINUTES.search(event.lower()):
        return EventHint(
            (classify_clock("otb", 60 * int(clock[1]), int(clock[2] or 0)),), *[False] * 2
        )
    named = tuple(name for name, pattern in _EVENT_PATTERNS.items() if pattern.search(event))
    return EventHint(named, bool(_TIEBREAK.search(event)), bool(_KNOCKOUT.search(event)))


def convert_clock_to_seconds(site: Site, text: str) -> str:
    """Rewrite a TimeControl tag in minutes or in words as PGN specifies, in seconds.

    >>> texts = "90+30", "180+2", "15 min. + 10 s. per move", "G/25 d5", "40/120, SD/30", "1h30m"
    >>> [convert_clock_to_seconds("otb", text) for text in texts]
    ['5400+30', '180+2', '900+10', '1500+5', '7200', '5400']
    """
    lower = re.sub(r"^(\d+) (\d+)$", r"\1+\2", text.lower())
    time_control = normalize_time_control(lower if lower != text.lower() else text)
    if days := re.match(r"(\d{1,3}) ?d(ays?)?\b", lower):
        return normalize_time_control(f"{days[1]} days per move")
    hours, minutes = _HOURS.search(lower), _MINUTES.search(lower)
    if match := _GAME_IN_MINUTES.search(lower):
        base, increment = 60.0 * int(match[1]), float(match[2] or 0)
    elif hours or minutes:
        # Minutes that do not directly follow the hours belong to a later period.
        if hours and minutes and abs(minutes.start() - hours.end()) > 1:
            hours, minutes = (hours, None) if hours.start() < minutes.start() else (None, minutes)
        base = 3600 * _to_number(hours) + 60 * _to_number(minutes)
        increment = _to_number(_SECONDS.search(lower) or re.search(r"\+ ?(\d\d?)$", lower))
    elif site == "otb" and (match := _BARE_CLOCK.fullmatch(time_control)) and _is_in_minutes(match):
        base, increment = 60.0 * int(match[2]), float(match[4] or 0)
    else:
        return time_control
    return normalize_time_control(f"{base:.0f}+{increment:g}")


def _to_number(match: re.Match[str] | None) -> float:
    return float(match[1].replace(",", ".")) if match else 0.0


def _is_in_minutes(match: re.Match[str]) -> bool:
    """No one plays over the board with under a minute, or with three and a long increment."""
    base, has_move_count = int(match[2]), match[1] or match[3]
    is_slow = has_move_count or int(match[4] or 0) >= _MIN_CLASSICAL_INCREMENT
    is_daily = match[0].startswith("1/")
    return not is_daily and (0 < base < 60 or (base <= _MAX_MINUTES and bool(is_slow)))


def classify_by_clock(site: Site, time_control: str, is_before_blitz_change: bool) -> str:
    """Return the time class that a clock in seconds settles, or an empty text."""
    if time_control.startswith("1/"):
        return "daily"
    clock = parse_time_control(time_control)
    # Over the board, a bare 60 or 120 may be minutes or seconds.
    if clock is None or (site == "otb" and clock[0] < _MAX_MINUTES and not clock[1]):
        return ""
    return classify_clock(site, *clock, is_before_blitz_change)


def guess_time_class(
    site: Site, hint: EventHint, is_modern: bool, is_tiebreak_round: bool, is_internet: bool
) -> TimeClassGuess | None:
    """Return what the tags other than the clock suggest, or None if they suggest nothing."""
    if hint.named:
        time_class = hint.named[0]
        if site == "otb" and "bullet" in time_class:
            time_class = "blitz"
        return TimeClassGuess(time_class, is_assumed=len(hint.named) > 1)
    if is_modern and (hint.is_tiebreak or (hint.is_knockout and is_tiebreak_round)):
        return TimeClassGuess("rapid", is_assumed=True)
    if is_internet and not SITE_RULES[site].is_online:
        return TimeClassGuess("blitz", is_assumed=True)
    return None


def parse_time_class_name(text: str) -> str:
    """Return the time class that a table's cell or a service names, or an empty text."""
    name = text.lower().replace("correspondence", "daily").replace("standard", "classical")
    return name if name in get_args(TimeClass) else ""
