"""`find_runs` and `compare`."""

from collections.abc import Sequence

from streaks.analysis.player.comparison import Comparison, compare_groups
from streaks.analysis.player.runs import Runs, list_score_matches, list_streaks
from streaks.analysis.player.score_search import parse_score
from streaks.api.inputs import ModelArgument, PlayerArgument, load_analysis_input
from streaks.core import limits
from streaks.core.errors import InputError
from streaks.core.options import (
    DEFAULT_FILTERED_RUN_COUNT,
    DEFAULT_RUN_COUNT,
    Grouping,
    Kind,
    RunOrder,
    Selection,
    validate_choice,
)


def find_runs(
    player: PlayerArgument = None,
    *,
    selection: Selection = Selection(),
    model: ModelArgument = "fitted",
    kind: Kind | None = None,
    min_length: int | None = None,
    score: str | None = None,
    sort: RunOrder = "length",
    top: int | None = None,
) -> Runs:
    """List the streaks of `kind` ("win" by default), or every stretch with `score`.

    `top` defaults to 10, or to 200 with `score` or `min_length`.
    """
    validate_choice("sort", sort, RunOrder)
    if top is None:
        is_filtered = score is not None or min_length is not None
        top = DEFAULT_FILTERED_RUN_COUNT if is_filtered else DEFAULT_RUN_COUNT
    top = limits.validate_integer("top", top, 1, limits.MAX_GAME_COUNT)
    if score is not None:
        if kind is not None or min_length is not None:
            raise InputError("`score` fixes the length and the kind. Omit `kind` and `min_length`.")
        parsed_score = parse_score(score)
        games = load_analysis_input(player, selection, model)
        return list_score_matches(games, parsed_score, sort, top)
    min_length = 1 if min_length is None else min_length
    min_length = limits.validate_integer("min_length", min_length, 1, limits.MAX_STREAK_LENGTH)
    games = load_analysis_input(player, selection, model)
    return list_streaks(games, kind or "win", min_length, sort, top)


def compare(
    players: PlayerArgument | Sequence[PlayerArgument] = None,
    *,
    by: Grouping = "tournament",
    selection: Selection = Selection(),
    model: ModelArgument = "fitted",
) -> Comparison:
    """Compare actual with expected scores in each group of games, for one player or a list."""
    validate_choice("by", by, Grouping)
    is_list = isinstance(players, list | tuple)
    names: Sequence[PlayerArgument] = (players or [None]) if is_list else [players]  # type: ignore[assignment,list-item]
    inputs = [load_analysis_input(player, selection, model) for player in names]
    return compare_groups(inputs, by)
