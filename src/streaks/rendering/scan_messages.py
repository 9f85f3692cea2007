"""The sentences of `scan`, which the terminal and the report share."""

from collections.abc import Sequence

from streaks.analysis.field.confounders import SHORT_GAME_MOVE_COUNT, Cause, CauseKind
from streaks.analysis.field.events import EventSummary
from streaks.analysis.field.results import (
    MIN_PLAYER_GAME_COUNT,
    ModelSummary,
    Performance,
    PlayerSeason,
    Scan,
    TailCount,
)
from streaks.core.options import SIGNIFICANCE_LEVEL, Direction
from streaks.core.text import format_count
from streaks.data.site_rules import SITE_RULES
from streaks.models.field.model import MIN_EVENT_COUNT, MIN_GAME_COUNT
from streaks.rendering.formatting import format_date_range, format_rounds

LIMITS = (
    "Results alone cannot tell cheating from improvement or a wrong rating. Nor can they show help "
    "that a rating already reflects, or an edge of about 100 points. No move was looked at."
)

_LISTED_EVENT_COUNT = 5
_EXCLUSION_PHRASES = {
    "duplicate": "repeated",
    "unreadable": "unreadable",
    "other_site": "from other sites",
    "unfinished": "unfinished",
    "unplayed": "byes or forfeits",
    "exhibition": "in simultaneous exhibitions",
    "variant": "of other variants",
    "unknown_player": "without two named players",
    "too_short": "in which a player never moved",
}


def format_headline(scan: Scan) -> str:
    """Lead with what chance alone gives."""
    row = next(row for row in scan.tail_counts if row.threshold == SIGNIFICANCE_LEVEL)
    adjective = "good" if scan.direction == "over" else "bad"
    return (
        f"Among {format_count(scan.test_counts.performances, 'performance')}, chance alone would "
        f"give {format_expected_range(row)} so {adjective} that their "
        f"own chance is under 1 in 100. There {'is' if row.observed == 1 else 'are'} "
        f"{format(row.observed, ',') if row.observed else 'none'}."
    )


def format_expected_range(row: TailCount) -> str:
    """
    >>> [format_expected_range(TailCount(0.01, 0, *means)) for means in ((238, 546), (0, 0.01))]
    ['208 to 592', 'none']
    """
    low, high = row.compute_interval()
    return f"{low:,} to {high:,}" if high else "none"


def format_tail_counts(scan: Scan) -> list[list[str]]:
    return [
        [
            f"under 1 in {1 / row.threshold:,.0f}",
            format_expected_range(row),
            f"{row.observed:,}",
        ]
        for row in scan.tail_counts
    ]


def format_flag_summary(scan: Scan) -> str:
    counts = scan.test_counts
    flags = [
        format_count(count, noun)
        for count, noun in (
            (counts.flagged_performances, "performance"),
            (counts.flagged_players, "player"),
        )
        if count
    ]
    if not flags:
        return "Allowing for the size of the field, nothing is flagged."
    verb = "is" if counts.flagged_performances + counts.flagged_players == 1 else "are"
    return (
        f"Allowing for the size of the field, {' and '.join(flags)} {verb} flagged. "
        "A flag means only that a result is not explained by the ratings."
    )


def format_flag(row: PlayerSeason | Performance, direction: Direction) -> str:
    where = (
        f"in {row.event}"
        if isinstance(row, Performance)
        else f"over {format_count(row.events, 'event')}"
    )
    causes = "; ".join(format_cause(cause, direction) for cause in row.causes)
    return f"{row.player}, {row.score:g}/{row.games} {where}, is not explained by the ratings. " + (
        f"Innocent causes that the data shows: {causes}."
        if causes
        else "The data shows no particular cause, and cannot show training, health or luck."
    )


def format_cause(cause: Cause, direction: Direction) -> str:
    is_over, amount = direction == "over", f"{cause.amount:,}"
    return {
        CauseKind.UNRATED: "the player had no rating",
        CauseKind.UNSETTLED_RATING: "the rating was new or unsettled",
        CauseKind.FAR_FROM_FIELD: f"the rating was {amount} points "
        f"{'below' if is_over else 'above'} the field's median, so it may be out of date",
        CauseKind.BELOW_PEAK: f"the rating stood as much as {amount} points below its earlier peak",
        CauseKind.RATING_FOLLOWED: f"the rating has since {'risen' if is_over else 'fallen'} by "
        f"{amount} points, as it does when a player's strength changes",
        CauseKind.NO_OTHER_EVENT: "no other event shows how well the rating fits this player, "
        "so scan more events before concluding anything",
        CauseKind.SHORT_GAMES: f"{amount} {'wins' if is_over else 'losses'} took at most "
        f"{SHORT_GAME_MOVE_COUNT} moves, as when a player leaves or loses the connection",
        CauseKind.UNCERTAIN_OPPONENTS: f"{amount} opponents had no settled rating",
        CauseKind.REPEATED_OPPONENT: f"{amount} games were against one opponent",
        CauseKind.INCOMPLETE_EVENTS: "the files lack games of "
        + format_count(cause.amount, "event"),
    }[cause.kind]


def format_settings(scan: Scan) -> str:
    dates = [event.date for event in scan.events if event.date] or [""]
    parts = [
        format_count(scan.games, "game"),
        format_count(scan.event_count, "event"),
        format_count(scan.player_count, "player"),
        SITE_RULES[scan.site].display_name,
        format_date_range(min(dates), max(dates)),
    ]
    return " · ".join(parts)


def format_left_out(left_out: dict[str, int]) -> str:
    reasons = ", ".join(
        f"{count:,} {_EXCLUSION_PHRASES[reason]}" for reason, count in left_out.items()
    )
    total = format_count(sum(left_out.values()), "game")
    return f"Left out: {total} ({reasons})." if reasons else "No games were left out."


def format_incomplete_events(incomplete: Sequence[EventSummary]) -> list[str]:
    lines = [
        f"{event.name} lacks games{' of ' * bool(event.missing_rounds)}"
        f"{format_rounds(event.missing_rounds)}."
        for event in incomplete[:_LISTED_EVENT_COUNT]
    ]
    if other_count := len(incomplete) - len(lines):
        lines.append(f"The JSON format names {format_count(other_count, 'more incomplete event')}.")
    return lines


def format_model(scan: Scan) -> list[str]:
    model, validation, source = scan.model, scan.validation, scan.model.constants_source
    spreads = (
        f"players typically differ from their ratings by {model.offset_sd:.0f} points, and from "
        f"event to event by {model.form_sd:.0f}"
    )
    iteration_count = format_count(model.iteration_count, "iteration")
    lines = [
        f"The model converged in {iteration_count}."
        if model.converged
        else f"The model did not converge in {iteration_count}, so the figures are unreliable.",
        f"It was fitted to these games, starting from the constants of {source}: {spreads}."
        if model.are_variances_fitted
        else f"With under {MIN_EVENT_COUNT} events or {MIN_GAME_COUNT:,} games it assumes the "
        f"constants of {source}, widened where these games call for it: {spreads}.",
    ]
    if model.has_post_game_ratings:
        lines.append("The recorded ratings are post-game, so the pre-event ones were recovered.")
    lines += format_unrated_entries(model)
    if validation.log_loss is not None:
        lines.append(
            f"Predicting the last {validation.holdout_event_count} events from the earlier ones "
            f"gives a log loss of {validation.log_loss:.4f}."
        )
    return lines


def format_unrated_entries(model: ModelSummary) -> list[str]:
    entry_count = format_count(model.unrated_entry_count, "entry", "entries")
    sentence = f"With no rating to go by, {entry_count} got a wide range of strengths."
    return [sentence] if model.unrated_entry_count else []


def format_method(scan: Scan) -> str:
    adjective = "good" if scan.direction == "over" else "bad"
    return (
        f'"Chance" is that of so {adjective} a result by itself. "In field" bounds the chance of '
        "one so extreme anywhere in its list, and under 1% earns a flag. "
        f"Players need {MIN_PLAYER_GAME_COUNT} games to be tested as a whole, and can stand out "
        "in all games, in some events or in one streak: --player lists their events."
    )
