"""False alarms and detection on real games, through `import_games` and `check` with defaults."""

import dataclasses
import json

import numpy as np
from calibration.tables import format_counts, print_header, print_row

import streaks
from streaks.api.inputs import load_analysis_input
from streaks.core.outcome import Outcome
from streaks.data.game_table import WHITE

PLANTED_WIN_COUNT, PLANTED_LOSS_COUNT = 20, 30
AMATEUR_TRIAL_COUNT = 40
K_FACTOR, RATING_RECOVERY_GAME_COUNT = 10, 90  # of a master's list rating


def import_career_halves(data_directory):
    """Return the histories in two halves: every second career, in alphabetical order."""
    spellings = json.loads((data_directory / "otb/career-spellings.json").read_text("utf-8"))
    histories = []
    for name, players in sorted(spellings.items()):
        streaks.import_games(data_directory / f"otb/careers/{name}.pgn.xz", players)
        histories.append(streaks.load())
    return {"Development": histories[::2], "Held out": histories[1::2]}


def choose_rated_rows(history, row_count, rng):
    """Return consecutive games among those that `check` tests, or None if they are too few."""
    games = load_analysis_input(history, streaks.Selection(), "classic")
    rows = games.index[games.has_ratings]
    if len(rows) < row_count:
        return None
    return rows[rng.integers(len(rows) - row_count + 1) :][:row_count]


def plant_results(history, rows, outcome, moves_rating=False):
    """Give `rows` this outcome. With `moves_rating`, later ratings gain the points, then decay."""
    white_outcome, ratings = history.table.outcome.copy(), history.table.ratings.copy()
    white_outcome[rows] = np.where(history.color[rows] == WHITE, outcome, Outcome.WIN - outcome)
    if moves_rating:
        later = np.flatnonzero(~np.isnan(history.rating))
        later = later[later > rows[-1]]
        gain = K_FACTOR * (outcome - history.outcome[rows]).sum() / 2
        gains = gain * np.exp(-np.arange(len(later)) / RATING_RECOVERY_GAME_COUNT)
        ratings[later, history.color[later]] += gains.round().astype(ratings.dtype)
    table = history.table.replace(outcome=white_outcome, ratings=ratings)
    return dataclasses.replace(history, table=table)


def format_detection(verdicts):
    return f"{np.mean([verdict.flagged for verdict in verdicts]):.0%} of {len(verdicts)}"


def print_career_study(halves, trial_count):
    planted = f"{PLANTED_WIN_COUNT} planted wins"
    print_header("Half", "Careers", "Testable", "Over", "Under", planted, "And the rating follows")
    rng = np.random.default_rng(0)
    for label, histories in halves.items():
        over, under = (
            [streaks.check(history, direction=direction, seed=1) for history in histories]
            for direction in ("over", "under")
        )
        trials = [
            (history, choose_rated_rows(history, PLANTED_WIN_COUNT, rng))
            for history in histories * trial_count
        ]
        detections = [
            format_detection(
                [
                    streaks.check(plant_results(history, rows, Outcome.WIN, moves_rating), seed=1)
                    for history, rows in trials
                    if rows is not None
                ]
            )
            for moves_rating in (False, True)
        ]
        testable_count = sum(verdict.status != "untestable" for verdict in over)
        counts = [format_counts([v.p_overall for v in verdicts]) for verdicts in (over, under)]
        print_row(label, len(histories), testable_count, *counts, *detections)


def print_slump_study(data_directory):
    streaks.import_games(data_directory / "chesscom/amateur-a.pgn.xz", "Amateur_A")
    history, rng = streaks.load(), np.random.default_rng(0)
    verdicts = []
    for _ in range(AMATEUR_TRIAL_COUNT):
        rows = choose_rated_rows(history, PLANTED_LOSS_COUNT, rng)
        planted_history = plant_results(history, rows, Outcome.LOSS)
        verdicts.append(streaks.check(planted_history, direction="under", seed=1))
    print_header("Player", "p over", "p under", f"{PLANTED_LOSS_COUNT} planted losses")
    p_values = [streaks.check(history, direction=d, seed=1).p_overall for d in ("over", "under")]
    print_row(history.player, *(f"{p:.2f}" for p in p_values), format_detection(verdicts))
