"""`check`, and its result types, which add sentences to the statistics."""

from typing import Any

from streaks.analysis.player.claims import resolve_claim
from streaks.analysis.player.streak import StreakStatistics
from streaks.analysis.player.verdict import Assessment, assess_streaks
from streaks.api.inputs import ModelArgument, PlayerArgument, load_analysis_input
from streaks.core.columns import convert_to_columns
from streaks.core.options import Direction, Selection, resolve_seed
from streaks.core.progress import Progress, ignore_progress
from streaks.rendering.confounder_messages import format_causes
from streaks.rendering.verdict_headline import format_headline
from streaks.rendering.verdict_serializers import serialize_verdict_rows


class Streak(StreakStatistics):
    """A run that a verdict lists, with its probabilities."""

    @property
    def causes(self) -> list[str]:
        """A sentence for each of `confounders`."""
        return format_causes(self)


class Verdict(Assessment):
    """The result of `check`. Each of `streaks` is a `Streak`."""

    streaks: list[Streak]  # type: ignore[assignment]

    @property
    def verdict(self) -> str:
        """The opening sentence of the output."""
        return format_headline(self)

    def to_dict(self) -> dict[str, list[Any]]:
        """Return the columns of the CSV output, with one row for each streak."""
        return convert_to_columns(serialize_verdict_rows(self))


def check(
    player: PlayerArgument = None,
    *,
    selection: Selection = Selection(),
    model: ModelArgument = "fitted",
    first: str | int | None = None,
    last: str | int | None = None,
    score: str | None = None,
    direction: Direction = "over",
    iterations: int | None = None,
    seed: int | None = None,
    progress: Progress = ignore_progress,
) -> Verdict:
    """Test the most surprising runs of a history, or the games from `first` to `last`.

    A game is named by its address, its id or its number in `export`. `score`, such as "45.5/46",
    names a run in place of them. `direction` "under" tests losing runs and slumps. With no
    `iterations`, sampling goes on until the status is settled.
    """
    games = load_analysis_input(player, selection, model)
    span = resolve_claim(games, first, last, score)
    assessment = assess_streaks(games, span, direction, iterations, resolve_seed(seed), progress)
    streaks = [Streak(**vars(statistics)) for statistics in assessment.streaks]
    fields: dict[str, Any] = vars(assessment) | {"streaks": streaks}
    return Verdict(**fields)
