"""False alarms and detection on generated careers, whose ratings are recorded after each game."""

import dataclasses
import random

import numpy as np
from calibration.tables import format_rates, print_header, print_row

from streaks.analysis.player.analysis_input import build_analysis_input
from streaks.analysis.player.significance import RunTest
from streaks.core.options import Selection
from streaks.data.history import History
from streaks.models.player_model import Fitted
from streaks.models.synthetic import PlayerProfile, generate_career

# A career is sampled further only if a small sample leaves it near a threshold.
SCREENING_ITERATIONS, SCREENING_LEVEL, FINAL_ITERATIONS = 400, 0.15, 10_000

# Each scenario has a profile, and optionally a field that receives a run of games of this length.
HONEST_SCENARIOS = {
    "Steady": (PlayerProfile(), None, 0),
    "Improving by 400": (PlayerProfile(growth=400), None, 0),
    "New, underrated by 600": (PlayerProfile(underrated_by=600), None, 0),
    "Form varies by 50 a day": (PlayerProfile(form_sd=50), None, 0),
    "Form varies by 100 a day": (PlayerProfile(form_sd=100), None, 0),
    "Swiss regular": (
        PlayerProfile(strength=2500, opponent_rating_sd=100, plays_swiss=True),
        None,
        0,
    ),
    "30 games against one opponent overrated by 400": (
        PlayerProfile(series_overrated_by=400),
        "series_games",
        30,
    ),
}
PLANTED_SCENARIOS = {
    **{f"{count} planted wins": (PlayerProfile(), "planted_wins", count) for count in (10, 20, 30)},
    "30 planted losses": (PlayerProfile(), "planted_losses", 30),
}


def compute_p_values(name, game_count, index, directions):
    rng = random.Random(f"{name} {game_count} {index}")
    profile, field, length = (HONEST_SCENARIOS | PLANTED_SCENARIOS)[name]
    if field:
        start = rng.randrange(game_count - length + 1)
        profile = dataclasses.replace(profile, **{field: range(start, start + length)})
    career = generate_career(profile, game_count, rng.getrandbits(64))
    history = History.from_games("chess.com", "Generated", career)
    games = build_analysis_input(history, Selection(), Fitted())
    p_values = []
    for direction in directions:
        test = RunTest(games, None, direction, seed=index)
        test.run(SCREENING_ITERATIONS)
        if test.p_overall.estimate < SCREENING_LEVEL and not (
            test.is_decided and test.p_overall.is_bound
        ):
            test.run(FINAL_ITERATIONS)
        p_values.append(test.p_overall.estimate)
    return p_values


def print_generated_study(game_counts, career_counts):
    """Print the shares of p-values under 0.05 and 0.01, for each scenario and career length."""
    headings = [f"{game_count:,} games" for game_count in game_counts]
    print_header("Generated player", "Direction", *headings)
    for name, (_, field, _) in (HONEST_SCENARIOS | PLANTED_SCENARIOS).items():
        directions = {"planted_wins": ["over"], "planted_losses": ["under"]}.get(
            field, ["over", "under"]
        )
        cells = [
            np.array([compute_p_values(name, game_count, i, directions) for i in range(count)])
            for game_count, count in zip(game_counts, career_counts, strict=True)
        ]
        for column, direction in enumerate(directions):
            label = "" if column else name
            print_row(label, direction, *(format_rates(cell[:, column]) for cell in cells))
