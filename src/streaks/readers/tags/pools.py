"""Each game's time control, time class and variant, from columns of tags."""

import re

import numpy as np

from streaks.core.arrays import BoolArray, Int8Array, IntArray
from streaks.core.options import Site, TimeClass
from streaks.data.categorical import Categorical, combine_columns
from streaks.data.game import STANDARD
from streaks.data.site_rules import CHESSCOM_BLITZ_CHANGE_TIME, SITE_RULES, classify_clock
from streaks.data.timestamps import NO_TIME, compute_years
from streaks.readers.pgn.movetext import Movetext
from streaks.readers.tags import time_classes
from streaks.readers.tags.columns import TagColumns, encode_mask
from streaks.readers.tags.sites import is_chess960_position, normalize_variant
from streaks.readers.tags.time_classes import TimeClassGuess

_CLOCK_COMMENT = re.compile(rb"%clk +(\d{1,3}):(\d\d):(\d\d)")
# The first clock comment shows the base time, give or take one move.
_MAX_BLITZ_CLOCK, _MIN_RAPID_CLOCK, _MAX_RAPID_CLOCK, _MIN_CLASSICAL_CLOCK = 310, 620, 1830, 3300


def compute_variants(
    tags: TagColumns, site: Categorical[Site], rated: Int8Array
) -> Categorical[str]:
    def determine_variant(site: Site, name: str, is_960: bool, is_odds: bool, casual: bool) -> str:
        variant = normalize_variant(name, casual)
        if is_960 and variant in (STANDARD, "fromposition"):
            return "chess960"
        return "oddschess" if is_odds and site == "chess.com" else variant

    is_odds = tags["event"].map(lambda event: "odds chess" in event.lower())
    is_960 = tags["fen"].map(is_chess960_position)
    is_casual = encode_mask(rated == 0)
    return combine_columns(determine_variant, site, tags["variant"], is_960, is_odds, is_casual)


def compute_time_classes(
    tags: TagColumns,
    site: Categorical[Site],
    time_control: Categorical[str],
    end_time: IntArray,
    is_study: BoolArray,
    movetext: Movetext,
    declared: TimeClass | None,
) -> Categorical[TimeClassGuess]:
    """Use the first that settles it: a named class, the clock, the event, then `declared`."""
    is_before_change = encode_mask((end_time != NO_TIME) & (end_time < CHESSCOM_BLITZ_CHANGE_TIME))
    settled = combine_columns(
        lambda name, tag, site, *clock: (
            name
            or time_classes.classify_by_clock(site, *clock)
            or time_classes.parse_time_class_name(tag)
            or ("daily" if tag == "-" and site != "otb" else "")
        ),
        tags["timeclass"].map(time_classes.parse_time_class_name),
        *(tags["timecontrol"], site, time_control, is_before_change),
    )
    if all(settled.categories):
        return settled.map(TimeClassGuess)  # type: ignore[arg-type]

    is_modern = compute_years(end_time) >= time_classes.FIRST_RAPID_TIEBREAK_YEAR
    # In a broadcast, the number after the round is the board.
    is_tiebreak_round = tags["round"].to_mask(time_classes.TIEBREAK_ROUND.fullmatch) & ~is_study
    guess = combine_columns(
        time_classes.guess_time_class,
        site,
        tags["event"].map(time_classes.parse_event_hint),
        encode_mask(is_modern | (end_time == NO_TIME)),
        encode_mask(is_tiebreak_round),
        tags["site"].map(lambda place: place.endswith(" INT")),
    )

    def choose_time_class(
        site: Site, settled: TimeClass, by_comment: TimeClass, guess: TimeClassGuess | None
    ) -> TimeClassGuess:
        if settled or by_comment:
            return TimeClassGuess(settled or by_comment)
        if guess and not guess.is_assumed:
            return guess
        # A tie-break among classical games stays one, whatever the others are declared to be.
        if declared:
            return TimeClassGuess(
                guess.time_class if guess and declared == "classical" else declared
            )
        return guess or TimeClassGuess("blitz" if SITE_RULES[site].is_online else "classical", True)

    by_comment = _classify_clock_comments(movetext, site, settled.to_mask("".__eq__))
    return combine_columns(choose_time_class, site, settled, by_comment, guess)


def _classify_clock_comments(
    movetext: Movetext, site: Categorical[Site], is_needed: BoolArray
) -> Categorical[str]:
    """Return the time class that the first clock comment settles whatever the increment, or ''."""
    names = [""] * len(site)
    for row in np.flatnonzero(is_needed).tolist() if b"%clk" in movetext.data else ():
        if match := _CLOCK_COMMENT.search(movetext.data, *movetext.spans[row]):
            seconds = 3600 * int(match[1]) + 60 * int(match[2]) + int(match[3])
            is_rapid = _MIN_RAPID_CLOCK <= seconds <= _MAX_RAPID_CLOCK
            if is_rapid or not _MAX_BLITZ_CLOCK < seconds < _MIN_CLASSICAL_CLOCK:
                base = -(-seconds // 60) * 60 if seconds < _MIN_CLASSICAL_CLOCK else 2 * seconds
                names[row] = classify_clock(site.get_value(row), base, 0)
    return Categorical.from_values(names)
