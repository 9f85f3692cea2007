"""`forecast` against enumeration and `match`, and its use of what is known."""

import itertools
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from fields import (
    GENERATED_SEASON,
    build_event_rows,
    format_trf,
    read_season_rows,
    write_entry_list,
    write_rows,
)

import streaks

RATINGS = {"A": 2700, "B": 2640, "C": 2600, "D": 2510, "E": 2480}
ITERATIONS = 200_000
TOLERANCE = 0.005  # over four standard errors
PLAIN_ELO = {"draw": 0.3, "tiebreak": "coin", "iterations": ITERATIONS, "seed": 1}


def select_ratings(names):
    return {name: RATINGS[name] for name in names}


def list_outcomes(first, second, draw=0.3):
    expected = 1 / (1 + 10 ** ((RATINGS[second] - RATINGS[first]) / 400))
    return [(1, expected - draw / 2), (0.5, draw), (0, 1 - expected - draw / 2)]


def enumerate_round_robin(names, known=(), use_tiebreaks=False):
    """Return the probabilities of ranks and of winning scores. Remaining ties are shared."""
    pairs = [
        pair
        for pair in itertools.combinations(names, 2)
        if set(pair) not in [set(g[:2]) for g in known]
    ]
    ranks, winning_scores = {name: np.zeros(len(names)) for name in names}, Counter()
    for outcomes in itertools.product(*(list_outcomes(*pair) for pair in pairs)):
        probability = np.prod([p for _, p in outcomes])
        games = [
            *known,
            *((*pair, points) for pair, (points, _) in zip(pairs, outcomes, strict=True)),
        ]
        sides = games + [(second, first, 1 - points) for first, second, points in games]
        scores = {
            name: sum(points for player, _, points in sides if player == name) for name in names
        }
        keys = {name: [scores[name]] for name in names}
        for name in names if use_tiebreaks else ():
            own = [(opponent, points) for player, opponent, points in sides if player == name]
            keys[name] += [
                sum(scores[o] * points for o, points in own),
                sum(points == 1 for _, points in own),
            ]
        for name, key in keys.items():
            above, tied = (
                sum(other > key for other in keys.values()),
                list(keys.values()).count(key),
            )
            ranks[name][above : above + tied] += probability / tied
        winning_scores[max(scores.values())] += probability
    return ranks, winning_scores


def compute_match_win(first, second, game_count=2, lead=0):
    total = 0
    for outcomes in itertools.product(list_outcomes(first, second), repeat=game_count):
        margin = lead + sum(2 * points - 1 for points, _ in outcomes)
        total += np.prod([p for _, p in outcomes]) * (np.sign(margin) + 1) / 2
    return total


def enumerate_bracket(node):
    """A node is a name, two nodes, or the probabilities of its winners."""
    if not isinstance(node, tuple):
        return node if isinstance(node, dict) else {node: 1}
    winners = Counter()
    for (first, p), (second, q) in itertools.product(
        *(enumerate_bracket(side).items() for side in node)
    ):
        winners[first] += p * q * compute_match_win(first, second)
        winners[second] += p * q * compute_match_win(second, first)
    return winners


def get_win_probabilities(result):
    return {row.player: row.p_win for row in result.players if row.p_win}


@pytest.mark.parametrize("tiebreak", ["coin", "standard"])
def test_a_round_robin_matches_enumeration(tiebreak):
    path = write_entry_list(select_ratings("CADB"))
    result = streaks.forecast(path, system="round-robin", **PLAIN_ELO | {"tiebreak": tiebreak})
    ranks, winning_scores = enumerate_round_robin("ABCD", use_tiebreaks=tiebreak == "standard")
    for row in result.players:
        np.testing.assert_allclose(row.p_rank, ranks[row.player], atol=TOLERANCE)
        expected = sum(
            s * p
            for other in "ABCD"
            if other != row.player
            for s, p in list_outcomes(row.player, other)
        )
        assert row.expected_score == pytest.approx(expected, abs=2 * TOLERANCE)
    actual = {row.score: row.probability for row in result.winning_score}
    assert actual == pytest.approx(dict(winning_scores), abs=TOLERANCE)


def test_a_replayed_round_robin_with_a_bye_matches_enumeration():
    schedule = ["AB CD", "EA BC", "DE AC", "BD CE", "DA EB"]
    games = [
        (n + 1, *pair, (n + i) % 3 / 2)
        for n, pairs in enumerate(schedule)
        for i, pair in enumerate(pairs.split())
    ]
    result = streaks.forecast(
        write_rows(build_event_rows(RATINGS, games)), after_round=2, **PLAIN_ELO
    )
    ranks, _ = enumerate_round_robin("ABCDE", [game[1:] for game in games[:4]])
    assert (result.system, result.rounds, result.games) == ("round-robin", 5, 1)
    assert {row.player: row.score for row in result.players} == {
        "A": 0.5,
        "B": 2,
        "C": 0.5,
        "D": 0.5,
        "E": 0.5,
    }
    for row in result.players:
        np.testing.assert_allclose(row.p_rank, ranks[row.player], atol=TOLERANCE)


@pytest.mark.parametrize(
    ("names", "bracket"),
    [
        ("ABC", ("A", ("B", "C"))),
        ("DCBA", (("A", "D"), ("B", "C"))),
        ("ABCDE", (("A", ("D", "E")), ("B", "C"))),
    ],
)
def test_a_knockout_with_byes_matches_enumeration(names, bracket):
    result = streaks.forecast(
        write_entry_list(select_ratings(names)), system="knockout", games=2, **PLAIN_ELO
    )
    assert get_win_probabilities(result) == pytest.approx(
        dict(enumerate_bracket(bracket)), abs=TOLERANCE
    )
    np.testing.assert_allclose(result.players.columns["p_rank"].sum(axis=0), 1)


def test_a_knockout_continues_from_any_round():
    games = [
        *[(1, "D", "E", 0.5), (2, "E", "D", 0.5), (3, "E", "D", 1)],
        *[(4, "A", "E", 0), (4, "B", "C", 1), (5, "E", "A", 0.5), (5, "C", "B", 0)],
        *[(6, "A", "C", 1), (6, "B", "E", 0), (7, "E", "B", 0.5), (7, "C", "A", 0)],
    ]
    path = write_rows(build_event_rows(RATINGS, games))
    e_wins, b_wins = compute_match_win("E", "A", 1, lead=1), compute_match_win("B", "C", 1, lead=1)
    e_tiebreak = compute_match_win("E", "D", 1, lead=1)
    for after_round, bracket in [
        (2, (("A", {"D": 0.5, "E": 0.5}), ("B", "C"))),
        (3, (("A", {"E": e_tiebreak, "D": 1 - e_tiebreak}), ("B", "C"))),
        (4, ({"E": e_wins, "A": 1 - e_wins}, {"B": b_wins, "C": 1 - b_wins})),
        (5, ("E", "B")),
        (None, "E"),
    ]:
        result = streaks.forecast(path, after_round=after_round, **PLAIN_ELO)
        assert (result.system, result.games) == ("knockout", 2)
        assert get_win_probabilities(result) == pytest.approx(
            dict(enumerate_bracket(bracket)), abs=TOLERANCE
        )


@pytest.mark.parametrize("system", ["round-robin", "knockout"])
@pytest.mark.parametrize(("rule", "match_rule"), [("coin", "coin"), ("playoff", "sudden-death")])
def test_two_players_agree_with_match(system, rule, match_rule):
    path = write_entry_list(select_ratings("AB"))
    result = streaks.forecast(
        path, system=system, games=6, **PLAIN_ELO | {"tiebreak": rule, "draw": 0.6}
    )
    expected = streaks.match(6, ratings=(2700, 2640), draw=0.6, tiebreak=match_rule).win
    assert result.players[0].p_win == pytest.approx(expected, abs=TOLERANCE)


def test_the_stored_constants_give_one_game_the_odds_of_match():
    path = write_entry_list(select_ratings("AD"))
    result = streaks.forecast(path, system="knockout", time_class="rapid", tiebreak="coin", seed=1)
    expected = streaks.match(1, ratings=(2700, 2510), time_class="rapid", tiebreak="coin").win
    assert result.players[0].p_win == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("after_round", [1, 5])
def test_a_replay_uses_no_later_result_rating_or_event(after_round):
    rows, arguments = (
        read_season_rows(),
        {"event": "Swiss 12", "rounds": 9, "iterations": 500, "seed": 1},
    )
    known = [row for row in rows if (row["Event"][-2:], int(row["Round"])) <= ("12", after_round)]
    replay = streaks.forecast(GENERATED_SEASON, after_round=after_round, **arguments)
    live = streaks.forecast(write_rows(known), **arguments)
    assert replay.to_dict() == live.to_dict()
    assert (live.after_round, live.earlier_event_count) == (after_round, 11)


def test_a_forecast_before_play_is_blind_to_the_first_results():
    ratings = dict.fromkeys("ABCDEFGH", 2600)
    post_game = {name: 2600 + 8 * (-1) ** index for index, name in enumerate(ratings)}
    games = [(1, *pair, 1) for pair in ("AB", "CD", "EF", "GH")]
    path = write_rows(build_event_rows(post_game, games, Site="Chess.com"))
    result = streaks.forecast(path, after_round=0, system="swiss", rounds=3, seed=1)
    assert set(result.to_dict()["rating"]) == {2600}
    np.testing.assert_allclose(result.to_dict()["p_win"], 1 / 8, atol=0.015)


def test_earlier_events_inform_the_forecast_of_an_entry_list():
    path = write_entry_list({"Generated0001": 2500, "Stranger": 2500})
    alone, informed = (
        streaks.forecast(files, games=4, seed=1) for files in (path, [GENERATED_SEASON, path])
    )
    assert get_win_probabilities(alone)["Generated0001"] == pytest.approx(0.5, abs=0.01)
    assert get_win_probabilities(informed)["Generated0001"] > 0.7


def test_a_swiss_in_progress_keeps_its_pairings_and_withdrawals():
    players = [
        ("A", 2700, ["3 w 1", "2 b  "]),
        ("B", 2640, ["4 b 1", "1 w  "]),
        ("C", 2600, ["1 b 0", "0000 - H"]),
        ("D", 2510, ["2 w 0", "0000 - Z"]),
    ]
    Path("open.trf").write_text(format_trf(players, ["092 Individual: Swiss-System", "XXR 2"]))
    result = streaks.forecast("open.trf", **PLAIN_ELO)
    expected = compute_match_win("A", "B", 1)
    assert get_win_probabilities(result) == pytest.approx(
        {"A": expected, "B": 1 - expected}, abs=TOLERANCE
    )
    assert [row.expected_score for row in result.players[2:]] == [0.5, 0]


def test_the_command_prints_json_and_draws_each_round(cli):
    args = "forecast", GENERATED_SEASON, "--after-round", 3, "--seed", 1, "--iterations", 1000
    document = cli.json(*args, "--plot", "odds.png")
    assert document == cli.json(*args, "--threads", 1)
    assert document["players"][0].keys() == {
        "player",
        "rating",
        "score",
        "expected_score",
        "p_win",
        "p_rank",
    }
    assert sum(row["probability"] for row in document["winning_score"]) == pytest.approx(1)
    assert (document["event"], document["system"], document["rounds"]) == (
        "Generated Swiss 24",
        "swiss",
        9,
    )
    assert Path("odds.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["players.csv"], "Pass --system"),
        (["players.csv", "--system", "swiss"], "Pass --rounds"),
        (["players.csv", "--system", "swiss", "--rounds", 9], "--rounds must be from 1 to 5"),
        (
            ["players.csv", "--system", "knockout", "--iterations", "1e12"],
            "--iterations must be at most",
        ),
        (["players.csv", "--system", "round-robin", "--rounds", 7], "--rounds cannot be 7"),
        (["gaps.csv", "--after-round", 3], "lack games of round 3"),
        (["players.csv", "players.csv"], "needs its own name"),
        ([GENERATED_SEASON, "--event", "Swiss 1"], "is part of several names"),
        ([GENERATED_SEASON, "--after-round", 10], "--after-round must be from 0 to 9"),
        ([GENERATED_SEASON, "--system", "knockout"], "a knockout does not allow"),
        (["gaps.csv", "--after-round", 5], "lack games of round 3"),
    ],
)
def test_it_asks_for_what_the_files_do_not_settle(cli, args, message):
    write_entry_list(RATINGS)
    write_rows(
        [row for row in read_season_rows() if row["Event"].endswith("01") and row["Round"] != "3"],
        "gaps.csv",
    )
    assert message in cli.error("forecast", *args)


@pytest.mark.parametrize(
    ("name", "after_round", "expected"),
    [
        ("uzchess-cup-2025.pgn.xz", 5, ("round-robin", 9, 10)),
        ("world-rapid-women-2024.pgn.xz", 8, ("swiss", 11, 110)),
        ("open-2010-in-progress.trf.xz", None, ("swiss", 9, 52)),
        ("lichess-swiss.trf.xz", None, ("swiss", 10, 13)),
    ],
)
def test_the_format_of_real_events_is_inferred(shared, name, after_round, expected):
    result = streaks.forecast(
        shared / "data" / "events" / name, after_round=after_round, iterations=500
    )
    assert (result.system, result.rounds, len(result.players)) == expected
