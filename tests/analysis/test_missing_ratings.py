import math

import pandas
import pytest
from samples import edit_games, generate_history

import streaks
from streaks.rendering.charts.length_charts import build_length_charts
from streaks.rendering.claim_messages import format_claim
from streaks.rendering.lengths_output import format_headline


@pytest.fixture(scope="module")
def history():
    """Games 101 to 120 are wins, of which the last 12 lack a rating."""
    history = edit_games(generate_history(600), range(100, 120), result=1.0)
    history = edit_games(history, [99, 120], result=0.0)
    return edit_games(history, range(108, 120), opponent_rating=None)


@pytest.mark.parametrize(("model", "tolerance"), [("classic", 1e-9), ("fitted", 0.15)])
def test_claim_counts_only_games_with_ratings(history, model, tolerance):
    rows = streaks.export(history, model=model).rows[100:108]
    verdict = streaks.check(history, first=101, last=120, model=model, iterations=100)
    (run,) = verdict.streaks
    assert (run.length, run.tested_games, run.tested_score) == (20, 8, 8)
    assert run.p_these_games == pytest.approx(math.prod(row.p_win for row in rows), tolerance)
    assert run.expected_score == pytest.approx(sum(row.p_win + row.p_draw / 2 for row in rows))
    assert "including 8/8 in the 8 games with ratings" in format_claim(verdict)


def test_runs_rank_by_games_with_ratings(history):
    history = edit_games(history, range(100, 108), opponent_rating=None)
    runs = streaks.find_runs(history, sort="probability", top=1000).runs
    assert (runs[-1].length, runs[-1].p_these_games, runs[-1].expected_score) == (20, None, None)
    assert streaks.find_runs(history, sort="probability", top=3).runs == runs[:3]


def test_history_without_ratings_quotes_no_unqualified_probability(cli):
    history = edit_games(generate_history(40), range(40), rating=None, opponent_rating=None)
    streaks.import_games(pandas.DataFrame(streaks.export(history).to_dict()))
    assert {run["p_these_games"] for run in cli.json("runs")["runs"]} == {None}
    assert "no ratings" in cli("runs") and "1 in" not in cli("runs", "--score", "2/3")
    (claim,) = cli.json("check", "--from", 1, "--to", 1)["streaks"]
    assert claim["p_these_games"] is claim["p_as_long"] is None
    lengths = streaks.exact()
    assert lengths.longest_streak.p_these_games is None
    assert "no ratings" in format_headline(lengths)
    page = streaks.report(iterations=100).read_text("utf-8")
    for text in cli("exact"), page, build_length_charts(lengths)["chance"].footnote:
        assert "No game has both ratings" in text
    assert "most surprising runs" not in page
