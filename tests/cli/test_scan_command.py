import csv
import io
import re
from pathlib import Path

import pytest
from fields import GENERATED_SEASON, read_season_rows, write_entry_list, write_rows

import streaks
from streaks.core import limits
from streaks.readers import counting

TEST_KEYS = {"games", "score", "expected_score", "p_value", "p_adjusted", "q_value", "flagged"}


def test_json_has_the_whole_lists_whatever_top_is(cli):
    document, result = (
        cli.json("scan", GENERATED_SEASON, "--top", 2),
        streaks.scan(GENERATED_SEASON),
    )
    assert document["games"] == len(read_season_rows())
    for key in "games", "left_out", "event_count", "player_count", "log_loss":
        assert document[key] == getattr(result, key)
    assert document["players"][0].keys() >= TEST_KEYS | {"player", "events", "excess_rating"}
    assert document["performances"][0].keys() >= TEST_KEYS | {"player", "event", "performance"}
    assert [row["p_value"] for row in document["performances"]] == result.to_dict()["p_value"]
    for row in document["tail_counts"]:
        assert row["observed"] == sum(p < row["threshold"] for p in result.to_dict()["p_value"])


def test_the_text_leads_with_the_expected_count_and_words_a_flag_fairly(cli):
    text = cli("scan", GENERATED_SEASON, "--top", 3)
    assert re.match(r"Among [\d,]+ performances, chance alone would give", text)
    assert len(re.findall(r"(?m)^Generated\d+  ", text)) == 6
    assert re.search(r"Generated0001, \S+ over \d+ events, is not explained by the ratings", text)
    assert "cannot tell cheating from improvement" in text


def test_a_player_and_an_event_keep_the_whole_fields_figures(cli):
    whole = cli.json("scan", GENERATED_SEASON)["performances"]
    for flag, text, name in (
        ("player", "GENERATED0005", "Generated0005"),
        ("event", "swiss 07", "Generated Swiss 07"),
    ):
        expected = [row for row in whole if row[flag] == name]
        assert (
            expected
            and cli.json("scan", GENERATED_SEASON, f"--{flag}", text)["performances"] == expected
        )
    standings = re.findall(
        r"(?m)^ *\d+  Generated\d+ +([\d.]+) ", cli("scan", GENERATED_SEASON, "--event", "07")
    )
    assert list(map(float, standings)) == sorted((row["points"] for row in expected), reverse=True)


def test_names_stay_text_in_the_report_and_in_csv(cli):
    name = '=<script src="x">$a$'
    rename = {"Generated0001": name}
    rows = [
        {key: rename.get(value, value) for key, value in row.items()} for row in read_season_rows()
    ]
    text = cli("scan", write_rows(rows), "--report", "out/field.html", "--format", "csv")
    assert f"'{name}" in {row["player"] for row in csv.DictReader(io.StringIO(text))}
    page = Path("out/field.html").read_text("utf-8")
    assert "<script" not in page and "=&lt;script" in page
    assert re.findall(r'(?:src|href)="(?!data:)', page) == []
    assert page.count("<img ") == page.count("<table>") == 3
    # A narrow window hides columns by class, so a heading and its cells must have the same one.
    for table in page.split("<table>")[1:]:
        header, *body = (
            re.findall(r'class="(.*?)"', row) for row in re.findall("<tr>.*</tr>", table)
        )
        assert body and all(classes == header for classes in body)


def test_missing_rounds_and_assumed_constants_are_named(cli):
    rows = [
        row
        for row in read_season_rows()
        if row["Event"].endswith("01") and row["Round"] not in "345"
    ]
    text = cli("scan", write_rows(rows))
    assert "Generated Swiss 01 lacks games of rounds 3 to 5." in text
    assert "it assumes the constants of 142 Titled Tuesday" in text


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([GENERATED_SEASON, "--player", "Generatd0005"], 'Similar names: "Generated0005"'),
        ([GENERATED_SEASON, "--event", "Olympiad"], "No event's name contains --event 'Olympiad'"),
        ([GENERATED_SEASON, "--top", "0"], "is not from 1 to"),
        (["absent.pgn"], "absent.pgn cannot be read"),
        (["players.csv"], "no game that can be used"),
    ],
)
def test_bad_input_gets_a_clear_error(cli, args, message):
    write_entry_list({"A": 2000, "B": 2100})
    assert message in cli.error("scan", *args)


def test_a_field_without_ratings_says_so_and_flags_no_one(cli):
    rows = [row | {"WhiteElo": "", "BlackElo": ""} for row in read_season_rows()]
    text = cli("scan", write_rows(rows))
    assert "nothing is flagged" in text and "With no rating to go by, 926 entries" in text


def test_too_many_games_are_refused_with_a_remedy(cli, monkeypatch):
    path = write_rows(read_season_rows()[:80])
    monkeypatch.setattr(limits, "MAX_GAME_COUNT", 100)
    assert "limited to 100 games. Give fewer files" in cli.error("scan", path, path)


@pytest.mark.parametrize(
    "text", ['[White "A"]\n[Black "B"]\n\n1-0\n\n' * 90, "White,Black,Result\n" + "A,B,1-0\n" * 90]
)
def test_large_files_are_counted_before_any_is_parsed(cli, monkeypatch, text):
    Path("games.txt").write_text(text)
    Path("page.txt").write_text("<html>")
    monkeypatch.setattr(limits, "MAX_GAME_COUNT", 90)
    monkeypatch.setattr(counting, "MIN_COUNTED_BYTES", 0)
    assert cli.json("scan", "games.txt")["games"] == 90
    assert "limited to 90 games" in cli.error("scan", "page.txt", *["games.txt"] * 3)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_a_dataframe_gives_what_its_file_gives(library):
    frame = pytest.importorskip(library).read_csv(GENERATED_SEASON)
    actual, expected = (
        {row[:6]: row.p_value for row in streaks.scan(source).performances}
        for source in (frame, GENERATED_SEASON)
    )
    assert actual == pytest.approx(expected)
