import lzma
from pathlib import Path

import numpy as np
import pytest
from fields import format_trf

import streaks
from streaks.ingest.field_files import read_field
from streaks.readers.batch import ReadOptions

PLAYERS = [
    ("Alpha", 2400, ["2 w 1", "3 b =", "4 w +", "0000 - H", "5 w  "]),
    ("Beta", 2300, ["1 b 0", "4 w W", "3 - -", "0000 - Z", "0000 - F"]),
    ("Gamma", "", ["4 W d", "1 w =", "2 - -", "4 b 1"]),
    ("Delta", 0, ["3 B d", "2 b L", "1 b -", "3 w 0"]),
    ("Épsilon", 2000, ["U", "-", "", "", "1 b  "]),
]


def read_text(text, encoding="utf-8"):
    Path("event.trf").write_bytes(text.encode(encoding))
    return read_field("event.trf", ReadOptions())


def list_games(field):
    games = field.table.to_games(np.zeros(len(field.table), np.int8))
    return sorted((g.round, g.player, g.opponent, g.result, g.termination) for g in games)


@pytest.mark.parametrize(
    ("line_end", "encoding"), [("\n", "utf-8"), ("\r", "cp1252"), ("\r\n", "utf-16")]
)
def test_each_game_is_read_once_with_byes_and_forfeits(line_end, encoding):
    field = read_text(
        format_trf(PLAYERS, ["012 Invented Open", "XXR 7", "999 ?"], line_end), encoding
    )
    assert list_games(field) == [
        ("1", "Alpha", "Beta", 1, ""),
        ("1", "Gamma", "Delta", 0.5, ""),
        ("1", "Épsilon", "BYE", 1, "unplayed"),
        ("2", "Beta", "Delta", 1, ""),
        ("2", "Gamma", "Alpha", 0.5, ""),
        ("3", "Alpha", "Delta", 1, "unplayed"),
        ("3", "Beta", "Gamma", None, "unplayed"),
        ("4", "Alpha", "BYE", 0.5, "unplayed"),
        ("4", "Delta", "Gamma", 0, ""),
        ("5", "Alpha", "Épsilon", None, ""),
        ("5", "Beta", "BYE", 1, "unplayed"),
    ]
    assert sorted(set(field.table.ratings.ravel())) == [0, 2000, 2300, 2400]
    assert [declaration.round_count for declaration in field.declarations.values()] == [7]


def test_byes_and_forfeits_count_in_the_standings_and_not_in_the_tests():
    read_text(format_trf(PLAYERS))
    result = streaks.scan("event.trf", player="alpha")
    assert (result.games, result.left_out) == (5, {"unplayed": 5, "unfinished": 1})
    assert [(row.points, row.score, row.games) for row in result.performances] == [(3, 1.5, 2)]


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (["042 28. 07. 2005"], "2005-07-28"),
        (["042 May 29, 2020"], "2020-05-29"),
        (["042 02/10/2010", "052 15/10/2010"], "2010-10-02"),
        (["042 02/10/2010"], "2010"),
        (["042 soon"], ""),
        (["042 2024/03/01", "132" + " " * 88 + "24/03/02"], "2024-03-02"),
    ],
)
def test_dates_are_read_as_far_as_they_are_certain(headers, expected):
    field = read_text(format_trf([("A", 2000, ["2 w 1"]), ("B", 2000, ["1 b 0"])], headers))
    assert field.table.format_end_time(0) == expected


def test_namesakes_stay_apart_and_a_name_padded_in_bytes_is_realigned():
    text = format_trf([("Peña", 2100, ["2 w 1"]), ("Peña", 2000, ["1 b 0"])])
    field = read_text(text.replace("Peña ", "Peña"))
    assert list_games(field) == [("1", "Peña #1", "Peña #2", 1, "")]
    assert field.table.ratings.tolist() == [[2100, 2000]]


def test_contradictory_lines_are_counted_as_unreadable():
    field = read_text(
        format_trf([("A", 2000, ["2 w 1", "9 w 1", "2 b ="]), ("B", 2000, ["1 b 1", "", "1 w ="])])
    )
    assert (len(field.table), field.left_out) == (1, {"unreadable": 2})


def test_a_misaligned_line_is_named():
    with pytest.raises(streaks.InputError, match="line 4 has"):
        read_text(format_trf([("A", 2000, ["2 w 1"]), ("B", 2000, ["1 b 0    "])]))


@pytest.mark.parametrize("name", ["open-2005", "open-2010-in-progress", "lichess-swiss"])
def test_real_files_give_the_points_that_they_state(shared, name):
    path = shared / "data" / "events" / f"{name}.trf.xz"
    lines = lzma.decompress(path.read_bytes()).decode().splitlines()
    expected = {line[14:47].strip(): float(line[80:84]) for line in lines if line.startswith("001")}
    actual = {row.player: row.points for row in streaks.scan(path).performances}
    assert len(actual) > 0.95 * len(expected)
    assert actual.items() <= expected.items()
