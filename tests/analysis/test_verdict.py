import bisect
import dataclasses
import math
from datetime import date, timedelta

import numpy as np
import pytest
from samples import PLAYER, RESULTS, build_pgn, edit_games, generate_history, write_test_file

import streaks
from streaks.analysis.player.significance import RunTest
from streaks.analysis.player.verdict import assess_streaks
from streaks.api.inputs import load_analysis_input
from streaks.core.progress import ignore_progress
from streaks.data.game import Game
from streaks.data.gaps import GapKind
from streaks.rendering.claim_messages import format_claim
from streaks.rendering.verdict_messages import (
    format_explanation,
    format_probabilities,
    format_remarks,
    label_runs,
)
from streaks.rendering.verdict_serializers import serialize_verdict


def select_days_around_game(history, index):
    day = date.fromisoformat(history.games[index].ended_at[:10])
    return streaks.Selection(since=day - timedelta(1), until=day + timedelta(1))


def test_null_career_is_consistent():
    verdict = streaks.check(generate_history(), seed=1)
    p_values = [streak.p_as_unlikely for streak in verdict.streaks]
    assert p_values == sorted(p_values) and not verdict.flagged
    assert verdict.p_value == verdict.p_value_whole_history == verdict.p_overall == p_values[0]
    assert "is consistent with the ratings" in verdict.verdict
    assert f"about {verdict.wins_to_flag} straight wins" in " ".join(format_explanation(verdict))


def test_planted_wins_are_listed_first_and_once():
    verdict = streaks.check(generate_history(planted_wins=range(500, 530)), seed=1)
    top, *others = verdict.streaks
    assert verdict.flagged and top.first_game <= 501 and top.last_game >= 530
    assert not any(run.first_game < 515 < run.last_game and run.length < 60 for run in others)
    assert "not explained by the ratings" in verdict.verdict


def test_partial_history_is_never_flagged():
    gaps = (streaks.Gap(0, "months before 2024", GapKind.SKIPPED),)
    history = dataclasses.replace(generate_history(planted_wins=range(500, 530)), gaps=gaps)
    verdict = streaks.check(history, seed=1)
    assert not verdict.flagged and verdict.status == "untestable"
    assert "part of a career" in verdict.verdict


def test_wins_to_flag_is_near_the_detection_threshold():
    def check_streak(win_count):
        history = edit_games(generate_history(3000), [1499, 1500 + win_count], result=0.0)
        return streaks.check(edit_games(history, range(1500, 1500 + win_count), result=1.0), seed=1)

    win_count = check_streak(1).wins_to_flag
    assert check_streak(win_count + 3).flagged and not check_streak(win_count - 4).flagged


def test_false_positive_rate_is_below_the_significance_level():
    p_values = np.array(
        [
            streaks.check(generate_history(150, seed), iterations=1000, seed=seed).p_value
            for seed in range(150)
        ]
    )
    assert (p_values < 0.01).mean() <= 0.01
    assert (p_values < 0.05).mean() <= 0.05 < (p_values < 0.5).mean()


def test_requested_range_has_its_own_statistics():
    history = generate_history(planted_wins=range(500, 506))
    rows = streaks.export(history).rows[500:506]
    (streak,) = streaks.check(history, first=501, last="generated-506", seed=1).streaks
    assert (streak.kind, streak.score) == ("win", 6)
    assert (streak.start, streak.end) == (rows[0].ended_at, rows[-1].ended_at)
    assert streak.p_these_games == pytest.approx(math.prod(row.p_win for row in rows), rel=0.1)
    assert streak.p_as_long == pytest.approx(streaks.exact(history).p_at_least[5])
    assert streak.performance == streak.mean_opponent_rating + 800
    (career,) = streaks.check(history, first=1, last=1000).streaks
    assert (career.kind, career.p_as_long) == ("stretch", None)
    assert career.performance == pytest.approx(1500, abs=40)


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [(9, 2, "Swap"), (1, None, "both"), (1, 5000, "no game 5000"), (1, 30, "missing")],
)
def test_invalid_range_is_refused(first, last, message):
    history = dataclasses.replace(generate_history(50), gaps=(streaks.Gap(20, "a month failed"),))
    with pytest.raises(streaks.InputError, match=message):
        streaks.check(history, first=first, last=last)


def test_window_cannot_flag_what_the_whole_history_does_not():
    history = generate_history(8000, planted_wins=range(2003, 2016))
    verdict = streaks.check(history, selection=select_days_around_game(history, 2010), seed=1)
    assert verdict.p_value < 0.01 < verdict.p_value_whole_history
    assert verdict.p_value_whole_history == streaks.check(history, seed=1).p_value
    assert (verdict.status, verdict.category) == ("consistent", "unusual_in_selection")


def test_window_is_not_flagged_for_a_run_outside_it():
    history = generate_history(8000, planted_wins={*range(2003, 2016), *range(6000, 6035)})
    verdict = streaks.check(history, selection=select_days_around_game(history, 2010), seed=1)
    assert max(verdict.p_value, verdict.p_value_whole_history) < 0.01 and not verdict.flagged


def test_requested_range_with_a_small_lasting_excess_is_flagged():
    history = edit_games(generate_history(6000), range(3000, 4000, 4), result=1.0)
    assert streaks.check(history, model="classic", first=3001, last=4000, seed=1).flagged


def test_flagged_run_lists_its_confounders():
    history = generate_history(planted_wins=range(500, 540))
    history = edit_games(history, range(500, 516), opponent="Sparring")
    top = streaks.check(edit_games(history, [520], result=0.0, rated=False), seed=1).streaks[0]
    remarks = " ".join(format_remarks(top))
    assert top.skipped == 1
    assert "one opponent, Sparring" in remarks and "left out" in remarks


def test_new_account_and_sustained_gain_are_named():
    (streak,) = streaks.check(generate_history(underrated_by=600), first=1, last=12).streaks
    causes = " ".join(streak.causes)
    assert "new or returning account" in causes and "improving" in causes


def test_too_few_iterations_give_no_verdict():
    verdict = streaks.check(generate_history(planted_wins=range(500, 514)), iterations=20, seed=1)
    assert verdict.status == "untestable" and verdict.iterations == 20
    assert "20 iterations" in verdict.verdict and "consistent" not in verdict.verdict


def import_one_event(result_string, **tags):
    games = (
        build_pgn(RESULTS[result_code], Round=number, Black=f"Opponent{number}", **tags)
        for number, result_code in enumerate(result_string, 1)
    )
    streaks.import_games(write_test_file("".join(games)), PLAYER)


def test_history_without_ratings_is_untestable(cli):
    import_one_event("W" * 40, WhiteElo=None, BlackElo=None)
    for args in [], ["--from", 1, "--to", 40], ["--model", "classic"]:
        document = cli.json("check", *args)
        assert (document["status"], document["flagged"]) == ("untestable", False)
        assert "consistent" not in cli("check", *args)


def test_games_without_ratings_add_nothing_to_a_run():
    history = generate_history(planted_wins=range(500, 540))
    verdict = streaks.check(edit_games(history, range(503, 540), opponent_rating=None), seed=1)
    assert verdict.status == "consistent" and "963 games with ratings" in verdict.verdict


def test_history_too_short_to_flag_is_untestable():
    verdict = streaks.check(generate_history(5), seed=1)
    assert verdict.status == "untestable" and "not even winning every game" in verdict.verdict


@pytest.mark.parametrize("iterations", [None, 100])
def test_run_that_is_the_whole_history_is_not_absorbed_by_the_fit(iterations):
    import_one_event("W" * 60, BlackElo="2000")
    verdict = streaks.check(iterations=iterations, seed=1)
    assert verdict.status == "flagged" and verdict.streaks[0].p_these_games < 1e-8


def test_status_near_the_threshold_does_not_flip_with_the_seed():
    # Under `classic` the p-value of a fixed run falls smoothly as its opponents get stronger.
    history = edit_games(generate_history(60, opponent_rating_sd=150), range(60), result=0.0)
    history = edit_games(history, range(10, 19), result=1.0, rating=1500)

    def check_against(rating, **options):
        edited = edit_games(history, range(10, 19), opponent_rating=rating)
        return streaks.check(edited, model="classic", **options)

    rating = bisect.bisect(
        range(2000),
        -0.01,
        1300,
        key=lambda r: -check_against(r, iterations=10**5, seed=9).p_overall,
    )
    verdicts = [check_against(rating, seed=seed) for seed in range(4)]
    assert not {"flagged", "consistent"} <= {verdict.status for verdict in verdicts}
    assert min(verdict.iterations for verdict in verdicts) > check_against(1300).iterations
    verdict = check_against(rating, iterations=5000, seed=1)
    assert (
        verdict.status == "borderline" and not verdict.flagged and "borderline" in verdict.verdict
    )


def test_extended_sample_is_reproduced_by_its_iterations_and_seed():
    history = generate_history(300, planted_wins=range(200, 215))
    test = RunTest(load_analysis_input(history, streaks.Selection(), "fitted"), None, "over", 7)
    test.run(1000)
    test.run(5000)
    assert test.p_overall.estimate == streaks.check(history, iterations=5000, seed=7).p_overall


def test_run_has_one_career_wide_figure(cli):
    history = generate_history(3000, planted_wins=range(2003, 2014))
    options = {"iterations": 4000, "seed": 1}
    top = streaks.check(history, **options).streaks[0]
    requested = streaks.check(history, first=top.first_game, last=top.last_game, **options)
    since, until = (date.fromisoformat(timestamp[:10]) for timestamp in (top.start, top.end))
    windowed = streaks.check(
        history, selection=streaks.Selection(since=since, until=until), **options
    )
    assert top.p_overall == requested.p_overall == windowed.p_overall < 0.999
    rows = format_probabilities(windowed, windowed.streaks[0])
    assert [label for label, _ in rows if "career" in label] == [rows[-1][0]]
    assert f"is {rows[-1][1]}." in windowed.verdict
    assert f"run in the {windowed.games} selected games" in windowed.verdict
    assert all(f"{windowed.games} selected games" in label for label, _ in rows[1:-1])


def test_planted_losses_are_found_only_under():
    history = generate_history(planted_losses=range(500, 530))
    verdict = streaks.check(history, direction="under", seed=1)
    top = verdict.streaks[0]
    assert verdict.flagged and top.first_game <= 501 and top.last_game >= 530
    assert top.p_these_games < 1e-7 and verdict.losses_to_flag and verdict.wins_to_flag is None
    assert not streaks.check(history, seed=1).flagged
    assert not streaks.check(generate_history(), direction="under", seed=1).flagged


def test_direction_under_mirrors_over():
    history = generate_history(200, planted_wins=range(100, 110), rating_advantage=80)
    games = [
        game._replace(
            result=1 - game.result, rating=game.opponent_rating, opponent_rating=game.rating
        )
        for game in history.games
    ]
    mirrored = streaks.History.from_games(history.site, history.player, games)
    over = streaks.check(history, model="classic", iterations=2000, seed=1)
    under = streaks.check(mirrored, model="classic", direction="under", iterations=2000, seed=1)
    for expected, actual in zip(over.streaks, under.streaks, strict=True):
        assert (actual.span, actual.score) == (expected.span, expected.length - expected.score)
        for key in "p_these_games", "p_as_long", "p_overall":
            assert getattr(actual, key) == pytest.approx(getattr(expected, key), rel=1e-3)


def test_requested_range_below_expectation_points_to_under():
    history = generate_history(planted_losses=range(500, 510))
    for direction, has_hint in ("over", True), ("under", False):
        verdict = streaks.check(history, first=499, last=512, direction=direction, seed=1)
        assert ("use --direction under" in verdict.verdict) == has_hint
        assert ("chance" in verdict.verdict + format_claim(verdict)) != has_hint


def test_report_tests_the_requested_direction():
    history = generate_history(300, planted_losses=range(200, 235))
    page = streaks.report(history, direction="under", iterations=500, seed=1).read_text("utf-8")
    assert "not explained by the ratings" in page and "longest losing streak" in page
    assert "--direction under" in page


def test_series_against_one_opponent_is_excused_and_named():
    history = generate_history(planted_wins=range(500, 530))
    verdict = streaks.check(edit_games(history, range(500, 530), opponent="Sparring"), seed=1)
    assert verdict.status == "consistent" and verdict.excused.allowances == ["misrated_opponent"]
    assert verdict.excused.p_unadjusted < 0.01 and "a misrated opponent" in verdict.verdict
    assert streaks.check(edit_games(history, range(500, 530), opponent="?"), seed=1).flagged


@pytest.mark.parametrize(("direction", "result"), [("over", 1.0), ("under", 0.0)])
@pytest.mark.parametrize(
    "arguments",
    [{}, {"first": 501, "last": 530}, {"selection": streaks.Selection(opponent="Sparring")}],
)
def test_headline_names_the_excused_run_with_its_figures(direction, result, arguments):
    history = edit_games(
        generate_history(3000), range(500, 530), result=result, opponent="Sparring"
    )
    history = edit_games(history, [499, 530], result=1 - result)
    verdict = streaks.check(history, direction=direction, seed=1, **arguments)
    (run,) = [run for _, run in label_runs(verdict) if run.span == verdict.excused.span]
    *_, (_, unadjusted), (label, adjusted) = format_probabilities(verdict, run)
    assert f"{30 * result:.0f}/30 (" in verdict.verdict and unadjusted in verdict.verdict
    assert "allowing for a misrated opponent" in label and "rarity" not in verdict.verdict
    if "selection" not in arguments:
        assert verdict.verdict.startswith(f"{PLAYER}'s {30 * result:.0f}/30")
        assert f"is {adjusted} with that allowance" in verdict.verdict


def test_ordinary_claim_has_a_career_wide_figure():
    history = generate_history(3000, planted_wins=range(500, 503))
    assert streaks.check(history, first=501, last=503, seed=1).verdict.endswith("is over 99.9%.")


def build_list_rated_history(later_rating):
    """A 2500 plays ten-game events against equals, and scores 90% in games 260 to 359."""
    games = []
    for index in range(600):
        rating = 2500 if index < 360 else later_rating
        result_string = "WWDWWWWDWW" if 260 <= index < 360 else "WDLDWLDDLW"
        games.append(
            Game(
                id=str(index),
                ended_at=str(date(2000, 1, 1) + timedelta(index)),
                result="LDW".index(result_string[index % 10]) / 2,
                color=("white", "black")[index % 2],
                rating=rating,
                opponent=f"Generated{index}",
                opponent_rating=rating,
                event=f"Open {index // 10}",
            )
        )
    return streaks.History.from_games("otb", PLAYER, games)


def test_excess_is_excused_only_if_later_ratings_confirm_it():
    assert streaks.check(build_list_rated_history(2500), seed=1).flagged
    verdict = streaks.check(build_list_rated_history(2800), seed=1)
    assert verdict.status == "consistent" and verdict.excused.allowances == ["rating_lag"]
    assert verdict.excused.rating_lag > 250 and "points higher" in " ".join(
        format_explanation(verdict)
    )
    assert serialize_verdict(verdict)["excused"]["p_unadjusted"] < 0.01


@pytest.mark.parametrize("kind", [GapKind.ORDER, GapKind.MISSING])
def test_only_a_stretch_crosses_a_gap_and_only_one_of_unknown_order(kind):
    history = edit_games(generate_history(planted_wins=range(500, 530)), [499, 530], result=0.0)
    games = load_analysis_input(history, streaks.Selection(), "fitted")
    games = dataclasses.replace(
        games,
        basis=dataclasses.replace(games.basis, gaps=(streaks.Gap(515, "reason", kind),)),
        probabilities=dataclasses.replace(games.probabilities, gap_before=np.arange(1000) == 515),
    )
    verdict = assess_streaks(games, None, "over", 4000, 1, ignore_progress)
    crossing = [run for run in verdict.streaks if run.first_game <= 515 < run.last_game]
    expected = [("stretch", True)] if kind is GapKind.ORDER else []
    assert [(run.kind, run.order_is_uncertain) for run in crossing] == expected


@pytest.mark.parametrize("result", [0.0, 0.5, 1.0])
@pytest.mark.parametrize("game_count", [1, 40])
def test_constant_results_get_a_verdict(result, game_count):
    history = edit_games(generate_history(game_count), range(game_count), result=result)
    verdict = streaks.check(history, seed=1)
    assert 0 < verdict.p_value <= 1 and "the ratings" in verdict.verdict
