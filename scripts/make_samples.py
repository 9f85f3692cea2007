"""Write the generated samples in data/, which the README's examples use."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from streaks.data.game import Game
from streaks.data.game_table import GameTable
from streaks.models.field.generated_season import generate_sample_season
from streaks.models.synthetic import PlayerProfile, generate_career

DATA = Path(__file__).resolve().parents[1] / "data"


def as_pgn(player: str, games: Iterable[Game]) -> Iterator[str]:
    """Games with the tags that chess.com writes, less their addresses."""
    for game in games:
        day, time = game.ended_at[:10].replace("-", "."), game.ended_at[11:19]
        own, other = ("White", "Black") if game.color == "white" else ("Black", "White")
        result = ["0-1", "1/2-1/2", "1-0"][
            int(2 * (game.result if own == "White" else 1 - game.result))
        ]
        tags = {
            "Event": "Generated game",
            "Site": "Chess.com",
            own: player,
            other: game.opponent,
            "Result": result,
            f"{own}Elo": game.rating,
            f"{other}Elo": game.opponent_rating,
            "TimeControl": game.time_control,
            "EndDate": day,
            "EndTime": time,
        }
        if game.tournament:
            tags["Tournament"] = f"https://www.chess.com/tournament/live/{game.event_id}"
        yield ("".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{result}\n\n")


def format_season_csv(table: GameTable) -> str:
    """Return the games as a table whose columns are PGN tags."""
    lines = ["Event,Site,Date,Round,White,Black,Result,WhiteElo,BlackElo"]
    for game in table.to_games(np.zeros(len(table), np.int8)):
        result = ["0-1", "1/2-1/2", "1-0"][int(2 * game.result)]
        lines.append(
            f"{game.event},Chess.com,{game.ended_at[:10]},{game.round},{game.player},"
            f"{game.opponent},{result},{game.rating},{game.opponent_rating}"
        )
    return "\n".join(lines) + "\n"


def main() -> None:
    games = generate_career(
        PlayerProfile(strength=2200, rating_advantage=120, opponent_rating_sd=120), 400, seed=2
    )
    (DATA / "generated-career.pgn").write_text("".join(as_pgn("GeneratedPlayer", games)))
    rng, rows = random.Random(2), ["win,draw,result"]
    for _ in range(76):
        win, draw, uniform_sample = round(rng.uniform(0.4, 0.75), 2), 0.2, rng.random()
        rows.append(
            f"{win},{draw},{((uniform_sample < win) + (uniform_sample < win + draw)) / 2:g}"
        )
    (DATA / "generated-seasons.csv").write_text("\n".join(rows) + "\n")
    (DATA / "generated-swiss.csv").write_text(format_season_csv(generate_sample_season()))


if __name__ == "__main__":
    main()
