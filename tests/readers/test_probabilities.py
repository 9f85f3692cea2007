import pytest
from samples import write_test_file

import streaks

CANONICAL_TEXT = "win,draw,result\n0.5,0.25,1\n0.75,0,0.5\n1,0,1\n"


@pytest.mark.parametrize(
    "content",
    [
        CANONICAL_TEXT,
        CANONICAL_TEXT.encode("utf-8-sig"),
        CANONICAL_TEXT.replace(",", "\t").encode("utf-16"),
        CANONICAL_TEXT.replace(",", ";").replace(".", ","),
        CANONICAL_TEXT.replace("\n", "\r"),
        "Saison été\n\n,,\n".encode("cp1252")
        + CANONICAL_TEXT.upper().replace("\n", "\n,,\n").encode(),
        'Team, Result ,Win,Draw\n"A, B",W,50%,"0,25"\nC,½,75 %,\nD,win,100%,0\n',
        CANONICAL_TEXT.replace("draw", "tie"),
        CANONICAL_TEXT.replace("win,draw,result", "P(win),draw_probability,Outcome"),
        CANONICAL_TEXT.replace("win,draw", "Win %,Draw %"),
        "Win %,Draw %,result\n50,25,1\n75,0,0.5\n100,0,1\n",
        "win,loss,result\n0.5,0.25,1\n0.75,0.25,0.5\n1,0,1\n",
    ],
)
def test_each_spelling_gives_the_same_probabilities(content):
    actual = streaks.read_probabilities(write_test_file(content))
    assert actual.win.tolist() == [0.5, 0.75, 1]
    assert actual.draw.tolist() == [0.25, 0, 0]
    assert actual.result.tolist() == [1, 0.5, 1]


def test_one_percent_is_a_percentage_when_another_column_shows_the_unit():
    actual = streaks.read_probabilities(write_test_file("Win %,Draw %\n50,1\n60,0.5\n"))
    assert actual.draw.tolist() == [0.01, 0.005]


def test_draws_in_the_results_are_never_given_probability_zero(caplog):
    actual = streaks.read_probabilities(
        write_test_file("win,result\n.5,1\n.2,0.5\n.6,0\n.6,0\n.6,0\n")
    )
    assert actual.draw == pytest.approx([0.125, 0.2, 0.1, 0.1, 0.1])
    assert "25.0% of the games that are not won" in caplog.text


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("win\n0.5\n1.2\n", "row 3, column win"),
        ("win\n-0.1\n", "row 2, column win"),
        ("win\nnan\n", "row 2, column win"),
        ("win,draw\n0.5,0\n0.7,0.4\n", "row 3: win 0.7 and draw 0.4 sum"),
        ("win,draw,loss\n0.5,0.1,0.1\n", "row 2: win, draw and loss sum to 0.7"),
        ("win,draw\n,0.1\n", "row 2, column win"),
        ("chance\n0.5\n", "'win' column"),
        ("win,darw\n0.5,0.2\n", "'darw' may hold draws"),
        ("win,level,result\n0.5,0.2,0.5\n", "row 2 is a draw"),
        ("win,draws,ties\n0.5,0.2,0.2\n", "could both be"),
        ("win,result\n0.5,1\n0.5,\n", "row 3: some rows"),
        ("win,result\n0.5,2\n", "row 2, column result"),
        ("win,draw\n0,5,0,1\n", "row 2 has more cells"),
        ('win,note\n0.5,"open\n0.6,x\n', "quotation mark"),
        ("game,win\n1,0.5\nTotal:,0.5\n", "row 3 ('Total:') is a summary"),
        ("win\n", "no rows"),
    ],
)
def test_refusals_name_the_row(content, expected, cli):
    assert expected in cli.error("exact", "--probabilities", write_test_file(content))


def test_a_file_with_no_results(cli):
    file = write_test_file("win\n0,5\n0,5\n")
    rows = cli.json("exact", "--probabilities", file, "--length", 1, "--count", 1)["lengths"]
    assert rows[0] == {
        "length": 1,
        "actual": None,
        "expected": 0.5,
        "p_exactly": 0.5,
        "p_at_least": 0.75,
        "p_count": 0.75,
    }
    assert "is 75.0%" in cli("exact", "--probabilities", file)
    assert len(cli("plot", "--probabilities", file).splitlines()) == 2
    assert "no dates" in cli.error("simulate", "--probabilities", file, "--since", "2020-01-01")
