"""Small generated files, each of which stands for one kind of fault, with their right values."""

import shlex
from pathlib import Path

import pytest
from samples import load_result_string

import streaks
from streaks import Selection

CASES = Path(__file__).parent / "fixtures/cases"


def list_field(name):
    return [getattr(game, name) for game in streaks.load().games]


@pytest.mark.parametrize(
    ("name", "game_count", "longest"),
    [
        ("unplayed.pgn", 3, 2),
        ("swapped-date.pgn", 5, 4),
        ("tags-as-columns.csv", 4, 2),
        ("tags-as-keys.json", 4, 2),
    ],
)
def test_game_count_and_longest_streak(name, game_count, longest):
    streaks.import_games(CASES / name)
    result = streaks.exact()
    assert (result.basis.games, result.longest) == (game_count, longest)


def test_study_dates_are_not_days_of_play():
    streaks.import_games(CASES / "study-dates.pgn")
    assert load_result_string() == "WWLW"
    assert {text[:7] for text in list_field("ended_at")} == {"2019-05"}


def test_an_event_download_is_tournament_games_in_round_order():
    streaks.import_games(CASES / "event-download.pgn")
    assert (load_result_string(), list_field("round")) == ("WWLW", ["1", "2", "3", "4"])
    assert list_field("tournament") == [True] * 4


def test_a_clock_in_minutes_is_classical():
    streaks.import_games(CASES / "clock-in-minutes.pgn")
    assert streaks.exact(selection=Selection(("classical",))).basis.games == 4


def test_month_first_dates_give_the_order_of_the_clean_file(new_store):
    streaks.import_games(CASES / "career-clean.pgn")
    expected = list_field("opponent")
    new_store()
    streaks.import_games(CASES / "career-month-first.pgn")
    assert list_field("opponent") == expected


def test_two_digit_years_are_in_the_past():
    streaks.import_games(CASES / "export-two-digit-years.csv")
    assert {text[:4] for text in list_field("ended_at")} <= {"1975", "1976", "1977", "1978", "1979"}
    assert list_field("ended_at")[0] == "1975-03-01"


def test_a_misspelled_game_is_a_gap_until_the_printed_command_runs(cli):
    output = cli("import", CASES / "career-misspelled.pgn")
    assert '"Nowak, Anna" (1)' in output
    assert load_result_string().startswith("WWWWW|W")
    assert "Nowak, Anna" in cli("exact")
    (command,) = (line for line in output.splitlines() if "streaks import" in line)
    cli(*shlex.split(command)[1:])
    assert load_result_string().startswith("WWWWWLW")
    assert streaks.load().gaps == ()


@pytest.mark.parametrize("step", [1, -1])
def test_a_renamed_opponent_does_not_duplicate_a_game(step):
    first, second = ["renamed-archive.json", "renamed-event.pgn"][::step]
    streaks.import_games(CASES / first)
    assert streaks.import_games(CASES / second).duplicates == 3
    assert (load_result_string(), list_field("opponent")[1]) == ("WWL", "new_name")


def test_a_match_without_moves_keeps_every_game():
    for expected_new_count in 11, 0:
        imported = streaks.import_games(CASES / "match-without-moves.pgn", "Novak, Ana")
        assert (imported.stored, len(streaks.load())) == (expected_new_count, 11)


def test_cp1252_names_are_kept():
    assert streaks.import_games(CASES / "export-cp1252.csv").histories[0].player == "Peña, José"


def test_another_encoding_is_named_and_then_read(cli):
    args = "import", CASES / "cp1251.pgn", "--player", "Валева, Нора"  # noqa: RUF001
    assert "--encoding" in cli.error(*args)
    assert cli.json(*args, "--encoding", "cp1251")["stored"] == 2


@pytest.mark.parametrize("name", ["probabilities-clean.csv", "probabilities-draws-header.csv"])
def test_a_near_miss_draw_header_is_read(name):
    result = streaks.exact(streaks.read_probabilities(CASES / name), kind="unbeaten")
    assert result.p_at_least[19] == pytest.approx(0.85**20)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("probabilities-footer.csv", "row 22 .*Average"), ("probabilities-two-teams.zip", "several")],
)
def test_probabilities_that_are_not_one_sequence_are_refused(name, expected):
    with pytest.raises(streaks.InputError, match=expected):
        streaks.read_probabilities(CASES / name)
