"""`scan` on generated seasons, and on the real one where it is at hand."""

import numpy as np
import pytest
from fields import GENERATED_SEASON, build_event_rows, read_season_rows, write_rows
from scipy import stats

import streaks
from streaks.analysis.field.confounders import find_causes
from streaks.analysis.field.field_input import build_field_input
from streaks.analysis.field.results import TailCount
from streaks.analysis.field.scan import scan_field
from streaks.data.field_source import FieldSource
from streaks.ingest.field_files import read_field
from streaks.models.field.generated_season import PlantedExcess, SeasonSize, generate_season
from streaks.readers.batch import ReadOptions

SIZE = SeasonSize(event_count=30, player_count=400, entrant_count=150, round_count=11)


def scan_table(table, direction="over"):
    return scan_field(build_field_input(FieldSource("chess.com", table)), direction)


def get_player(result, number):
    return result.select(player=f"Generated{number:04}").players[0]


@pytest.fixture(scope="module")
def honest_scans():
    return [scan_table(generate_season(SIZE, seed)) for seed in range(4)]


def test_honest_seasons_have_no_flags_and_tails_as_expected(honest_scans):
    assert all(result.converged for result in honest_scans)
    assert not any(
        row.flagged for result in honest_scans for row in [*result.players, *result.performances]
    )
    assert np.mean([row.p_value < 0.05 for result in honest_scans for row in result.players]) < 0.05
    _, observed, expected, limit = np.sum(
        [result.tail_counts[0] for result in honest_scans], axis=0
    )
    assert observed == pytest.approx(expected, rel=0.15)
    assert observed < limit


def test_a_game_has_one_probability_and_the_lists_agree(honest_scans):
    result = honest_scans[0]
    columns, player = result.to_dict(), result.players[0]
    assert sum(columns["expected_score"]) == pytest.approx(result.games)
    assert sum(columns["score"]) == result.games == sum(columns["games"]) / 2
    events = result.select(player=player.player).performances
    assert (len(events), sum(row.games for row in events)) == (player.events, player.games)
    assert sum(row.expected_score for row in events) == pytest.approx(player.expected_score)


def test_adjusted_p_values_follow_holm_and_benjamini_hochberg(honest_scans):
    for records in honest_scans[1].players, honest_scans[1].performances:
        columns, highest = records.to_dict(), 0
        assert columns["p_value"] == sorted(columns["p_value"])
        np.testing.assert_allclose(
            columns["q_value"], stats.false_discovery_control(columns["p_value"])
        )
        for index, row in enumerate(records):
            highest = max(highest, min(1, row.p_value * (len(records) - index)))
            assert row.p_adjusted == pytest.approx(highest)


def test_planted_excesses_are_found_and_slumps_are_not_taken_for_them():
    planted = [
        PlantedExcess(20, 450),
        PlantedExcess(20, win_count=30),
        PlantedExcess(30, -900, share=0.4),
    ]
    table = generate_season(SIZE, 7, planted)
    over, under = scan_table(table), scan_table(table, "under")
    assert [row.player for row in over.players if row.flagged] in (
        ["Generated0001", "Generated0002"],
        ["Generated0002", "Generated0001"],
    )
    assert get_player(over, 1).excess_rating == pytest.approx(450, abs=130)
    assert get_player(over, 2).test in ("run", "events")
    assert get_player(over, 3).p_value > 0.01
    assert [row.player for row in under.players if row.flagged] == ["Generated0003"]
    assert get_player(under, 3).excess_rating < -100


def test_every_row_is_accounted_for():
    rows = read_season_rows()[:700]
    changes = [
        {"Result": "*"},
        {"Result": "2-0"},
        {"Result": "+/-"},
        {"Black": "?"},
        {"PlyCount": 1},
        {"Variant": "Chess960"},
        {"Site": "lichess.org"},
    ]
    extra = [rows[index] | {"White": "Someone"} | change for index, change in enumerate(changes)]
    result = streaks.scan(
        [write_rows(rows + extra + rows[:5], "a.csv"), write_rows(rows[100:200], "b.csv")]
    )
    reasons = "unfinished unreadable unplayed unknown_player too_short variant other_site".split()  # noqa: SIM905
    assert result.left_out == {"duplicate": 105, **dict.fromkeys(reasons, 1)}
    assert (result.games, result.log_loss, result.model.are_variances_fitted) == (700, None, False)


def test_the_order_of_rows_changes_nothing():
    rows = read_season_rows()
    shuffled = [rows[index] for index in np.random.default_rng(1).permutation(len(rows))]
    expected, actual = streaks.scan(GENERATED_SEASON), streaks.scan(write_rows(shuffled))
    assert actual.log_loss == pytest.approx(expected.log_loss, abs=1e-4)
    assert actual.players[0][:4] == expected.players[0][:4]
    np.testing.assert_allclose(
        actual.to_dict()["p_value"], expected.to_dict()["p_value"], rtol=0.02
    )


def test_editions_of_one_event_are_told_apart_and_missing_rounds_named():
    ratings, games = {"A": 2000, "B": 2100}, [(number, "A", "B", 0.5) for number in (1, 2, 5)]
    rows = [
        *build_event_rows(ratings, games[:2], Date="2022.12.31"),
        *build_event_rows(ratings, [(3, "B", "A", 1)], Date="2023.01.02"),
        *build_event_rows(ratings, games, Date="2023.12.30"),
    ]
    events = streaks.scan(write_rows(rows)).events
    assert [(event.name, event.missing_rounds) for event in events] == [
        ("Invented Cup 2022-12-31", ()),
        ("Invented Cup 2023-12-30", (3, 4)),
    ]


def test_the_causes_of_a_performance_come_from_its_ratings_and_games():
    rows = read_season_rows()
    opponents = sorted({row["White"] for row in rows})[:14]
    for event, rating in ("Early", 2600), ("Middle", 1500), ("Late", 2300):
        date = {"Early": "2023.12.01", "Middle": "2023.12.08", "Late": "2023.12.15"}[event]
        ratings = dict.fromkeys(opponents, 2600) | {"Newcomer": rating}
        games = [
            (n + 1, "Newcomer", name, 1 if event == "Middle" else n % 2)
            for n, name in enumerate(opponents)
        ]
        rows += build_event_rows(
            ratings, games, Event=event, Date=date, Site="Chess.com", PlyCount=12
        )
    games = build_field_input(read_field(write_rows(rows), ReadOptions()))
    entries = games.features.entries
    _, middle, _ = np.flatnonzero(entries.player == entries.field.names.index("Newcomer"))
    causes = find_causes(games.features, games.events, slice(middle, middle + 1), 1)
    assert dict(causes) == {
        "rating_followed": 800,
        "below_peak": 1100,
        "far_from_field": pytest.approx(1100, abs=20),
        "short_games": 14,
    }


def test_a_mistyped_rating_is_outvoted_and_an_unrated_opponent_leaves_no_performance():
    ratings = {"A": 2625, "B": 2600, "C": "2700.5", "D": ""}
    rows = build_event_rows(
        ratings, [(1, "A", "B", 1), (2, "A", "C", 0), (3, "A", "B", 0), (4, "C", "D", 1)]
    )
    rows[0]["WhiteElo"] = 262
    result = {row.player: row for row in streaks.scan(write_rows(rows)).performances}
    assert (result["A"].rating, result["C"].rating) == (2625, 2701)
    assert (result["B"].performance, result["C"].performance) == (2625, None)


@pytest.mark.parametrize("means", [(0, 0.01), (0.89, 5.5), (238, 546), (20_000, 50_000)])
def test_the_expected_range_has_poisson_quantiles(means):
    assert TailCount(0.01, 0, *means).compute_interval() == tuple(
        stats.poisson.ppf([0.025, 0.975], means)
    )


def test_the_real_season_is_predicted_well_and_flags_few(shared):
    result = streaks.scan(shared / "data" / "titled-tuesday" / "season.csv.xz")
    assert (result.games, result.left_out) == (223_837, {"duplicate": 2015, "too_short": 2441})
    assert 0.79 < result.log_loss < 0.806
    for records in result.players, result.performances:
        assert np.mean(records.columns["p_value"] < 0.01) <= 0.012
        assert np.mean(records.columns["p_value"] < 0.001) <= 0.002
    assert result.test_counts.flagged_players + result.test_counts.flagged_performances <= 3


@pytest.mark.parametrize(
    ("name", "game_count", "event_count", "constants"),
    [
        ("events/uzchess-cup-2025.pgn.xz", 45, 1, "classical"),
        ("events/world-rapid-women-2024.pgn.xz", 605, 1, "rapid"),
        ("titled-tuesday/2022-04-26-early.pgn.xz", 1509, 1, "online"),
    ],
)
def test_real_single_events_converge_on_stored_constants(
    shared, name, game_count, event_count, constants
):
    result = streaks.scan(shared / "data" / name)
    assert (result.games + sum(result.left_out.values()), result.event_count) == (
        game_count,
        event_count,
    )
    assert (result.model.constants, result.converged) == (constants, True)
