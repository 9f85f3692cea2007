"""Measure the coverage of `compare`'s 95% intervals on generated players with no true difference.

Prints the table in docs/method.md.
"""

import argparse
import random
from datetime import date, timedelta

import numpy as np

import streaks
from streaks.core.options import SIGNIFICANCE_LEVEL
from streaks.models.synthetic import PlayerProfile, generate_career

GAME_COUNT = 2000
GROUPINGS = ("tournament", "event", "opponent", "year")
PROFILES = {
    "Steady": PlayerProfile(),
    "Form varies by 50 a day": PlayerProfile(form_sd=50),
    "Form varies by 100 a day": PlayerProfile(form_sd=100),
    "Scores 85%": PlayerProfile(rating_advantage=300, opponent_rating_sd=150, form_sd=50),
}


def generate_history(profile: PlayerProfile, seed: int) -> streaks.History:
    """Play one session a fortnight, against one of 20 opponents. A fifth are tournaments."""
    games = []
    for game in generate_career(profile, GAME_COUNT, seed):
        session = date.fromisoformat(game.ended_at[:10]) - date(2024, 1, 1)
        rng = random.Random(f"{seed} {session.days}")
        day = str(date(2020, 1, 1) + timedelta(14 * session.days))
        is_tournament = rng.random() < 0.2
        games.append(
            game._replace(
                ended_at=day + game.ended_at[10:],
                tournament=is_tournament,
                event_id=day if is_tournament else "",
                opponent=f"Generated{rng.randrange(20)}",
            )
        )
    return streaks.History.from_games("chess.com", "Generated", games)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=200, help="for each row")
    player_count = parser.parse_args().players
    print("| Generated player |", " | ".join(f"By {by}" for by in GROUPINGS), "|")
    print("|---|" + "---|" * len(GROUPINGS))
    for name, profile in PROFILES.items():
        histories = [generate_history(profile, seed) for seed in range(player_count)]
        cells = []
        for by in GROUPINGS:
            results = [streaks.compare(history, by=by).groups for history in histories]
            coverage = np.mean([g.low <= 0 <= g.high for groups in results for g in groups])
            error_rate = np.mean(
                [any(g.p_adjusted < SIGNIFICANCE_LEVEL for g in groups) for groups in results]
            )
            cells.append(f"{coverage:.1%} / {error_rate:.1%}")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
