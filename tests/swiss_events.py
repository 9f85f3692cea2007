"""Generate a player's history by playing out whole events. It shares no logic with the product."""

import datetime

import numpy as np

from streaks.data.game import Game
from streaks.data.history import History

ROUND_COUNT, FIELD_SIZE, DRAW_MARGIN = 9, 128, 0.25


def compute_probabilities(rating_difference):
    z = np.asarray(rating_difference) * np.log(10) / 400
    loss, win = 1 / (1 + np.exp(z + DRAW_MARGIN)), 1 / (1 + np.exp(DRAW_MARGIN - z))
    return np.stack([loss, 1 - loss - win, win], axis=-1)


def simulate_event(rng, system, field_rating):
    """Yield player 0's opponent, rating and result. A Swiss pairs neighbours in the standings."""
    rating_sd = 40 if system == "round robin" else 200
    ratings = np.r_[2600, rng.normal(field_rating, rating_sd, FIELD_SIZE - 1).round()]
    scores = np.zeros(FIELD_SIZE)
    for round_index in range(ROUND_COUNT):
        if system != "match" or round_index == 0:
            order = np.argsort(scores * (system == "swiss") + rng.random(FIELD_SIZE) / 4)
        first, second = order[::2], order[1::2]
        cumulative = compute_probabilities(ratings[first] - ratings[second]).cumsum(axis=1)
        results = np.zeros(FIELD_SIZE)
        results[first] = (rng.random((len(first), 1)) > cumulative[:, :2]).sum(axis=1) / 2
        results[second] = 1 - results[first]
        scores += results
        opponent = order[np.flatnonzero(order == 0)[0] ^ 1]
        # These pairings can repeat, and real ones cannot, so each round has its own names.
        name = opponent + FIELD_SIZE * round_index * (system != "match")
        yield name, int(ratings[opponent]), float(results[0])


def generate_event_history(
    system, event_count, *, p_leave=0.0, field_sd=0, has_ids=True, site="lichess"
):
    """Two events a day. The player leaves after a second loss with probability `p_leave`.

    The systems of "a+b" alternate.
    """
    systems = system.split("+")
    rng, games = np.random.default_rng(event_count), []
    for event in range(event_count):
        start = datetime.datetime(2020, 1, 1, 3) + datetime.timedelta(hours=12 * event)
        rounds = simulate_event(rng, systems[event % len(systems)], rng.normal(2450, field_sd))
        loss_count = 0
        for index, (opponent, rating, result) in enumerate(rounds):
            games.append(
                Game(
                    id=str(len(games)),
                    ended_at=(start + datetime.timedelta(minutes=10 * index)).isoformat(),
                    result=result,
                    color="white",
                    rating=2600,
                    opponent=f"Generated{opponent}",
                    opponent_rating=rating,
                    rated=True,
                    variant="standard",
                    time_class="blitz",
                    time_control="180+1",
                    tournament=True,
                    event_id=str(event) if has_ids else "",
                )
            )
            loss_count += result == 0
            if result == 0 and loss_count > 1 and rng.random() < p_leave:
                break
    history = History.from_games(site, "Generated", games)
    return history, compute_probabilities(history.rating - history.opponent_rating)
