"""False alarms of an analyst who tries many windows of each history."""

from datetime import date

import numpy as np
from calibration.tables import format_counts, format_rates, print_header, print_row

import streaks
from streaks import Selection
from streaks.analysis.player.analysis_input import select_analysis_input
from streaks.analysis.player.significance import SearchedGames
from streaks.analysis.player.verdict_model import VerdictModel
from streaks.analysis.player.windows import compute_window_multiplicity, mark_joins
from streaks.api.inputs import load_analysis_input
from streaks.models.synthetic import PlayerProfile, generate_career

MIN_GAME_COUNT = 10
ONLINE_FILES = {
    "Hikaru": "hikaru/api",
    "Amateur_A": "chesscom/amateur-a.pgn.xz",
}
GENERATED_PLAYER_COUNT, GENERATED_GAME_COUNT, DATE_WINDOW_COUNT = 100, 1000, 50


def list_windows(career):
    """Yield each opponent, event name, clock and time class, and nine rating thresholds."""
    table = career.history.table[career.index]

    def list_frequent(column):
        return [
            value for value, n in column.count_values().items() if value and n >= MIN_GAME_COUNT
        ]

    for name in list_frequent(career.history.opponent[career.index]):
        yield Selection(opponent=name)
    for name in list_frequent(table.event.map(lambda event: event.name)):
        yield Selection(event=name)
    for name in list_frequent(table.time_control):
        yield Selection(time_control=name)
    for name in list_frequent(table.pool.map(lambda pool: pool.time_class)):
        yield Selection(time_classes=(name,))
    if not table.is_tournament.all():
        yield Selection(no_tournaments=True)
    ratings = career.prediction.ratings.opponent[career.index][career.has_ratings]
    for rating in np.quantile(ratings, np.arange(1, 10) / 10):
        yield Selection(min_opponent_rating=int(rating))


def compute_joined_p_values(career, windows, direction):
    """Yield `p_overall` of each joined run. It needs no simulation, so `check` is not called."""
    model = VerdictModel(career, direction)
    null = SearchedGames(model, career, seed=0).null
    for games in windows:
        join_before = mark_joins(games, career)
        multiplicity = compute_window_multiplicity(games, career)
        for run in SearchedGames(model, games, seed=0).candidates:
            if join_before[run.span][1:].any():
                yield multiplicity * null.compute_union_bound(run.statistics)


def print_filter_row(label, histories):
    window_count, p_values = 0, {"over": [], "under": []}
    for history in histories:
        career = load_analysis_input(history, Selection(), "fitted")
        if not career.has_ratings.any():
            continue
        windows = [select_analysis_input(career.prediction, s) for s in list_windows(career)]
        window_count += len(windows)
        for direction, values in p_values.items():
            values.append(min(compute_joined_p_values(career, windows, direction), default=1))
    counts = map(format_counts, p_values.values())
    print_row(label, len(p_values["over"]), f"{window_count:,}", *counts)


def compute_min_adjusted_p_value(seed):
    """Return the lowest `p_adjusted` in random date windows of a generated career."""
    games = generate_career(PlayerProfile(form_sd=50), GENERATED_GAME_COUNT, seed)
    history = streaks.History.from_games("chess.com", "Generated", games)
    days = sorted({date.fromisoformat(game.ended_at[:10]) for game in history.games})
    rng, p_values = np.random.default_rng(seed), []
    for first, last in np.sort(rng.integers(len(days), size=(DATE_WINDOW_COUNT, 2))):
        selection = Selection(since=days[first], until=days[last])
        groups = streaks.compare(history, selection=selection).groups
        p_values += [group.p_adjusted for group in groups]
    return min(p_values)


def print_window_study(careers, data_directory):
    print_header("Histories", "With ratings", "Windows", "Over", "Under")
    print_filter_row("Over-the-board careers", careers)
    online = []
    for player, path in ONLINE_FILES.items():
        streaks.import_games(data_directory / path, player)
        online.append(streaks.load())
    print_filter_row("Online accounts", online)
    print_header("Generated players", f"compare, best of {DATE_WINDOW_COUNT} date windows")
    p_values = list(map(compute_min_adjusted_p_value, range(GENERATED_PLAYER_COUNT)))
    print_row(GENERATED_PLAYER_COUNT, format_rates(p_values))
