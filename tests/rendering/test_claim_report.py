import html
import re
import shlex
from pathlib import Path

import pytest
from samples import edit_games, generate_history

import streaks
from streaks.rendering.formatting import format_probability


def read_opening(path):
    paragraph = re.search(r'<p class="verdict">(.*)</p>', Path(path).read_text("utf-8"))[1]
    return [html.unescape(sentence) for sentence in re.findall("<span>(.*?)</span>", paragraph)]


@pytest.mark.parametrize(
    ("direction", "result", "score", "phrase"),
    [("over", 1.0, "15/15", "or better"), ("under", 0.0, "0/15", "or worse")],
)
def test_report_opens_with_the_run_and_the_career(direction, result, score, phrase):
    history = edit_games(generate_history(500), range(200, 215), result=result)
    history = edit_games(history, [199, 215], result=1 - result)
    arguments = {"score": score, "direction": direction, "iterations": 2000, "seed": 1}
    path, verdict = streaks.report(history, **arguments), streaks.check(history, **arguments)
    run_sentence, career_sentence = read_opening(path)
    assert (
        f"Player_One scored {score} against 15 opponents" in run_sentence and phrase in run_sentence
    )
    assert run_sentence.endswith(f"was {format_probability(verdict.streaks[0].p_these_games)}.")
    assert career_sentence == verdict.verdict and "career (500 games)" in career_sentence
    assert f'alt="Player_One: {score} game by game' in path.read_text("utf-8")


def test_opening_has_no_scientific_notation():
    history = generate_history(300, planted_wins=range(100, 170))
    path = streaks.report(history, first=101, last=170, model="classic", iterations=100)
    assert [text.endswith("less than 1 in a billion.") for text in read_opening(path)] == [True] * 2


def test_claim_in_the_other_direction_opens_with_the_flag_that_tests_it():
    history = generate_history(300, planted_losses=range(100, 114))
    opening = " ".join(read_opening(streaks.report(history, first=101, last=114, iterations=4000)))
    assert "--direction under" in opening and "chance" not in opening


def test_claim_without_ratings_quotes_no_probability():
    history = edit_games(generate_history(20), range(20), rating=None, opponent_rating=None)
    run_sentence, career_sentence = read_opening(streaks.report(history, first=1, last=5))
    assert "chance" not in run_sentence and "cannot be tested" in career_sentence


def test_report_cites_a_claim_by_addresses_that_repeat_it(stored_history, cli):
    path = Path(cli("report", "--from", 3, "--to", 9, "--iterations", 500).strip())
    page = path.read_text("utf-8")
    args = shlex.split(html.unescape(re.search(r"<pre>streaks (.*)</pre>", page)[1]))
    assert args[args.index("--from") + 1] == streaks.check(first=3, last=9).streaks[0].first_url
    path.unlink()
    cli(*args)
    assert path.read_text("utf-8") == page
