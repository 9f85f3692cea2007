"""A sentence for each property of the data that can produce a run."""

from streaks.analysis.player.confounders import NEW_ACCOUNT_GAME_COUNT, Confounder, ConfounderKind
from streaks.analysis.player.streak import StreakStatistics
from streaks.core.text import format_count

_TEMPLATES = {
    ConfounderKind.UNSETTLED_RATING: (
        "The rating was still unsettled, as it is for a new or returning account."
    ),
    ConfounderKind.NEW_ACCOUNT: (
        f"It is within the first {NEW_ACCOUNT_GAME_COUNT} known games of its rating pool, so the "
        "account may have been new and {misrated}."
    ),
    ConfounderKind.SUSTAINED_RATING_GAIN: (
        "The rating rose and stayed {rating_change:.0f} points higher, as it does for a player who "
        "is improving."
    ),
    ConfounderKind.SUSTAINED_RATING_LOSS: (
        "The rating fell and stayed {rating_change:.0f} points lower, as it does for a player who "
        "was overrated."
    ),
    ConfounderKind.REPEATED_OPPONENT: (
        "{game_count:,} of these games were against one opponent, {opponent}, so one wrong rating "
        "or one bad day counts many times."
    ),
    ConfounderKind.EXCLUDED_GAMES: (
        "{games} inside it that were not {extreme} are left out of this selection."
    ),
    ConfounderKind.MISSING_RATINGS: (
        "Ratings are missing in {games} of it, so only the others were tested."
    ),
    ConfounderKind.RATING_JUMP: "The recorded rating jumps around these games, so it may be wrong.",
    ConfounderKind.INCOMPLETE_SOURCE: (
        "Over-the-board files are often selections, and a missing game can join two streaks."
    ),
    ConfounderKind.KNOWN_GAPS: (
        "Parts of this history are known to be missing, and other games may be too."
    ),
    ConfounderKind.UNKNOWN_RATED_STATUS: (
        "The source does not say whether these games were rated. "
        "Casual games are played differently."
    ),
}


def format_causes(streak: StreakStatistics) -> list[str]:
    is_over = streak.direction == "over"
    return [_format_confounder(confounder, is_over) for confounder in streak.confounders]


def _format_confounder(confounder: Confounder, is_over: bool) -> str:
    return _TEMPLATES[confounder.kind].format(
        game_count=confounder.game_count,
        games=format_count(confounder.game_count, "game"),
        rating_change=confounder.rating_change,
        opponent=confounder.opponent,
        misrated="underrated" if is_over else "overrated",
        extreme="won" if is_over else "lost",
    )
