import dataclasses
import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import edit_games, generate_history

import streaks
from streaks.analysis.player.score_search import parse_score

POINTS = {"W": 1.0, "D": 0.5, "L": 0.0}


def build_history(result_string):
    """`result_string` has W, D and L, with | for a gap."""
    history = generate_history(len(result_string.replace("|", "")))
    results = [POINTS[result_code] for result_code in result_string if result_code != "|"]
    games = [
        game._replace(result=result) for game, result in zip(history.games, results, strict=True)
    ]
    gap_indices = list(itertools.accumulate(map(len, result_string.split("|"))))[:-1]
    gaps = tuple(streaks.Gap(index, "unreadable") for index in gap_indices)
    return dataclasses.replace(streaks.History.from_games("chess.com", "A", games), gaps=gaps)


def get_spans(result):
    return [(run.first_game, run.last_game) for run in result.runs]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("win", [(4, 6), (1, 2), (10, 11), (7, 7)]),
        ("unbeaten", [(1, 6), (10, 11), (7, 7)]),
        ("loss", [(8, 9)]),
    ],
)
def test_streaks_are_listed_longest_first(kind, expected):
    assert get_spans(streaks.find_runs(build_history("WWDWWW|WLLWW"), kind=kind)) == expected


def test_min_length_and_top_shorten_the_list():
    history = build_history("WWDWWWLWLWW")
    assert get_spans(streaks.find_runs(history, min_length=3)) == [(4, 6)]
    result = streaks.find_runs(history, top=2)
    assert (len(result.runs), result.run_count) == (2, 4)


@pytest.mark.parametrize("kind", ["win", "loss"])
def test_run_statistics_equal_those_of_its_exported_rows(kind):
    history = generate_history(300)
    (run,) = streaks.find_runs(history, kind=kind, model="classic", top=1).runs
    rows = streaks.export(history, model="classic").rows[run.first_game - 1 : run.last_game]
    factors = [row.p_win if kind == "win" else 1 - row.p_win - row.p_draw for row in rows]
    assert run.p_these_games == pytest.approx(math.prod(factors))
    assert (run.start, run.end) == (rows[0].ended_at, rows[-1].ended_at)
    assert run.mean_opponent_rating == round(sum(row.opponent_rating for row in rows) / len(rows))
    assert run.expected_score == pytest.approx(sum(row.p_win + row.p_draw / 2 for row in rows))


@pytest.mark.parametrize("kind", ["win", "unbeaten", "loss", "one-draw"])
def test_preselection_finds_the_least_probable_runs(kind):
    history = generate_history(600, opponent_rating_sd=250)
    all_runs = streaks.find_runs(history, kind=kind, top=1000).runs
    expected = sorted(run.p_these_games for run in all_runs)[:5]
    actual = streaks.find_runs(history, kind=kind, sort="probability", top=5).runs
    assert len(all_runs) > 100 and [run.p_these_games for run in actual] == expected


@given(
    result_string=st.from_regex(r"[WDL]{1,12}(\|[WDL]{1,12})?", fullmatch=True),
    length=st.integers(1, 5),
    half_points=st.integers(0, 10),
)
def test_score_matches_are_disjoint_and_overlap_every_occurrence(
    result_string, length, half_points
):
    points, occurrences = min(half_points / 2, length), set()
    for start in range(len(result_string) - length + 1):
        window = result_string[start : start + length]
        if "|" not in window and sum(map(POINTS.get, window)) == points:
            occurrences.add(start + 1 - result_string[:start].count("|"))
    result = streaks.find_runs(
        build_history(result_string), score=f"{points}/{length}", model="classic"
    )
    starts = [run.first_game for run in result.runs]
    assert set(starts) <= occurrences
    assert all(second - first >= length for first, second in itertools.pairwise(starts))
    assert all(any(abs(other - start) < length for start in starts) for other in occurrences)


@pytest.mark.parametrize("text", ["46", "47/46", "0/0", "4.3/9", "/9", "-1/9", "1/2/3", "", 45.5])
def test_invalid_score_is_refused(text):
    with pytest.raises(streaks.InputError, match="`score`"):
        parse_score(text)


def test_claim_resolves_to_the_only_run_that_is_not_part_of_a_longer_one(caplog):
    history = build_history("LWWDWWWLLWDWWL")
    (streak,) = streaks.check(history, score="3.5/4", iterations=100).streaks
    assert (streak.first_game, streak.last_game) == (10, 13)
    assert "part of a longer run" in caplog.text


@pytest.mark.parametrize("result_string", ["LWDWWLWWWDL", "WWDWWWLWWDWWW"])
def test_ambiguous_claim_lists_its_matches(result_string):
    with pytest.raises(streaks.InputError, match=r"2 stretches of 3\.5/4") as error:
        streaks.check(build_history(result_string), score="3.5/4")
    assert str(error.value).count(": `first` generated-") == 2


def test_claim_without_a_match_or_with_a_range_is_refused():
    with pytest.raises(streaks.InputError, match="no stretch of 4/4"):
        streaks.check(build_history("WW|WW"), score="4/4")
    with pytest.raises(streaks.InputError, match="either"):
        streaks.check(build_history("WWWW"), score="4/4", first=1, last=4)


def test_length_table_describes_its_longest_streak():
    history = edit_games(build_history("WLWWWLWWW"), [2, 3, 4], opponent="Rival")
    streak = streaks.exact(history).longest_streak
    assert (streak.first_game, streak.length, streak.opponents) == (3, 3, {"Rival": 3})


def test_range_across_events_of_unknown_order_is_a_stretch():
    games = [
        game._replace(ended_at="1971", event="AABBB"[index], round=str(index + 1))
        for index, game in enumerate(build_history("WWWWL").games)
    ]
    history = streaks.History.from_games("otb", "A", games)
    (streak,) = streaks.check(history, first=1, last=4, iterations=100).streaks
    assert (streak.kind, streak.order_is_uncertain) == ("stretch", True)
