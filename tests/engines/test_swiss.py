"""The Swiss engine's pairings, tie-breaks and random numbers."""

import numpy as np
import pytest

from streaks.engines.tournaments.crosstable import ABSENT, BYE, Crosstable
from streaks.engines.tournaments.games import GameModel
from streaks.engines.tournaments.simulation import Strengths, simulate_tournament
from streaks.engines.tournaments.swiss import Swiss


def build_swiss(player_count, round_count, withdrawal=0.0):
    rating = np.linspace(2800, 2200, player_count)
    known = Crosstable.create_empty(round_count, player_count)
    withdrawals = np.full((round_count, 2 * round_count + 1, 3), withdrawal)
    model = GameModel(rating, 1.1, np.array([-1.0, 0, 0, 0, 0, 0]))
    return Swiss(known, 0, np.ones(player_count, np.int32), withdrawals), model


def simulate_games(player_count, round_count, withdrawal=0.0, iteration_count=20):
    swiss, model = build_swiss(player_count, round_count, withdrawal)
    weights = np.tile(10 ** ((model.rating - 2500) / 400), (iteration_count, 1))
    return swiss.simulate_games(model, weights, np.random.default_rng(1)), model, weights


@pytest.mark.parametrize(
    ("player_count", "round_count", "withdrawal"),
    [(2, 1, 0), (5, 5, 0), (8, 7, 0), (13, 9, 0), (30, 9, 0.2), (201, 11, 0.05)],
)
def test_pairings_are_mutual_and_never_repeat(player_count, round_count, withdrawal):
    played, _, _ = simulate_games(player_count, round_count, withdrawal)
    for opponents, colors, points in zip(*played, strict=True):
        rounds, players = np.nonzero(opponents >= 0)
        others = opponents[rounds, players]
        assert (opponents[rounds, others] == players).all()
        assert (players != others).all()
        assert (colors[rounds, players] * colors[rounds, others] == -1).all()
        assert (points[rounds, players] + points[rounds, others] == 2).all()
        assert len(set(zip(players, others, strict=True))) == len(players)
        assert (points[opponents == BYE] == 2).all()
        assert (points[opponents == ABSENT] == 0).all()
        assert (np.diff((opponents == ABSENT).astype(int), axis=0) >= 0).all()


def test_a_large_field_is_paired_by_score_with_one_bye_and_balanced_colors():
    played, _, _ = simulate_games(201, 11)
    assert played.opponents[0, 0].tolist() == [*range(100, 200), *range(100), BYE]
    assert ((played.opponents < 0).sum(axis=2) == 1).all()
    assert (played.opponents == BYE).sum(axis=1).max() == 1
    assert np.mean(np.abs(played.colors.sum(axis=1)) <= 1) > 0.95
    scores = played.points[:, :5].sum(axis=1)
    opponent_scores = np.take_along_axis(scores, played.opponents[:, 5], axis=1)
    assert np.mean(scores == opponent_scores) > 0.9


def test_tie_breaks_match_their_definitions():
    played, model, weights = simulate_games(41, 7, withdrawal=0.05)
    swiss, _ = build_swiss(41, 7, withdrawal=0.05)
    standings = swiss.simulate_standings(model, weights, "standard", np.random.default_rng(1))
    for opponents, points, keys in zip(
        played.opponents, played.points, standings.keys, strict=True
    ):
        scores, ranking = points.sum(axis=0).tolist(), []
        for player in np.argsort(keys):
            met = [scores[other] if other >= 0 else 0 for other in opponents[:, player]]
            sonneborn_berger = np.dot(met, points[:, player].tolist())
            ranking.append((scores[player], sum(met) - min(met), sum(met), sonneborn_berger))
        assert ranking == sorted(ranking)


def test_a_seed_gives_the_same_counts_at_any_thread_count():
    swiss, model = build_swiss(100, 7, withdrawal=0.05)
    strengths = Strengths(model.rating / 174, np.full(100, 0.3))
    one, three, other_seed = (
        simulate_tournament(swiss, model, strengths, "playoff", 7, 2500, seed, threads)
        for seed, threads in ((1, 1), (1, 3), (2, 3))
    )
    assert all(map(np.array_equal, one, three))
    assert not np.array_equal(one.ranks, other_seed.ranks)
    assert (one.ranks.sum(axis=0) == 2500).all()
    assert (one.ranks.sum(axis=1) == 2500).all()
