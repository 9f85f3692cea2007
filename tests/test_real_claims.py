"""Claims about real histories, whose files are not part of the project. They skip without them."""

import random
from datetime import date

import pytest
from samples import edit_games

import streaks


def load_shared_history(path, tmp_path_factory, players=()):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STREAKS_HOME", str(tmp_path_factory.mktemp("store")))
        streaks.import_games(path, players)
        return streaks.load()


@pytest.fixture(scope="module")
def hikaru(shared, tmp_path_factory):
    return load_shared_history(shared / "data/hikaru/api", tmp_path_factory, "Hikaru")


@pytest.fixture(scope="module")
def amateur(shared, tmp_path_factory):
    return load_shared_history(shared / "data/chesscom/amateur-a.pgn.xz", tmp_path_factory)


def test_score_and_month_identify_the_disputed_run(hikaru):
    november = streaks.Selection(since=date(2023, 11, 1), until=date(2023, 11, 30))
    page = streaks.report(hikaru, selection=november, score="45.5/46", iterations=1000).read_text(
        "utf-8"
    )
    assert "From 2023-11-16 to 2023-11-17, Hikaru scored 45.5/46 against 6 opponents" in page
    assert "live/93902323867 --to https://www.chess.com/game/live/93993167631" in page


def test_longest_streak_was_against_low_rated_opponents(hikaru):
    streak = streaks.exact(hikaru).longest_streak
    assert (streak.length, streak.mean_opponent_rating) == (95, 1543)


def test_planted_tournament_excess_is_found(amateur):
    rng = random.Random(1)
    indices = [index for start in range(500, 10_500, 200) for index in range(start, start + 20)]
    history = edit_games(amateur, indices, tournament=True)
    assert all(group.p_adjusted > 0.05 for group in streaks.compare(history).groups)
    # At even odds, 100 points raise the score from 50% to 64%: 28% of the other games become wins.
    history = edit_games(history, [index for index in indices if rng.random() < 0.28], result=1.0)
    tournament, other = streaks.compare(history).groups
    assert tournament.p_adjusted < 1e-6
    assert tournament.excess_rating - other.excess_rating == pytest.approx(100, abs=30)


def test_planted_losses_are_found(amateur):
    assert streaks.check(amateur, direction="under", seed=1).status == "consistent"
    history = edit_games(amateur, range(6000, 6030), result=0.0)
    verdict = streaks.check(history, direction="under", seed=1)
    assert verdict.flagged and verdict.streaks[0].start <= history.games[6000].ended_at
    assert verdict.streaks[0].end >= history.games[6029].ended_at
