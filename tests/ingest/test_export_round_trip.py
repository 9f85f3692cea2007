"""`export --all-games`, then `import`, rebuilds a history with its gaps."""

import csv
import io
import re

import pytest
from samples import (
    build_chesscom_game,
    build_pgn,
    format_ndjson,
    import_text,
    load_result_string,
    write_test_file,
)

import streaks


def convert_to_decimal_commas(text, separator=";"):
    rows = csv.reader(io.StringIO(text))
    return "".join(separator.join(re.sub(r"^0\.", "0,", c) for c in row) + "\n" for row in rows)


def add_title_and_empty_rows(text):
    body = text.replace("ended_at", "Ended At").replace("true", "TRUE")
    return "Games, 2023\r\n\r\n" + body.replace("\n", "\r\n,,,\r\n")


@pytest.mark.parametrize(
    ("output_format", "transform"),
    [
        ("json", str),
        ("csv", str),
        ("csv", convert_to_decimal_commas),
        ("csv", lambda text: convert_to_decimal_commas(text, "\t").encode("utf-16")),
        ("csv", add_title_and_empty_rows),
        ("csv", lambda text: re.sub(r"(\d{4})-(\d\d)-(\d\d)T([\d:]+)Z", r"\3/\2/\1 \4", text)),
    ],
)
def test_results_are_the_same(output_format, transform, cli, new_store):
    result_string = "WWLDWL" * 3
    games = [
        build_chesscom_game(300 * n, result_code, rated=n != 3)
        for n, result_code in enumerate(result_string)
    ]
    games[1]["black"]["username"], games[2]["black"]["username"] = "=1+1", "'@Zoë"
    games[0] = games[7] = games[-1] = {}
    import_text(format_ndjson(games))
    commands = [["export", "--all-games"], ["exact"], ["check", "--seed", 1, "--iterations", 500]]
    expected = [cli.json(*command) for command in commands]
    exported = cli("export", "--all-games", "--format", output_format)
    assert output_format == "json" or ",'=1+1," in exported
    new_store()
    cli("import", write_test_file(transform(exported)))
    assert [cli.json(*command) for command in commands] == expected
    assert [gap["after_game"] for gap in expected[1]["gaps"]] == [0, 5, 14]


@pytest.mark.parametrize(("order", "expected"), [("date", "LW|D"), ("file", "WLD")])
def test_the_order_survives_sorting_in_a_spreadsheet(order, expected, cli, new_store):
    pgn = build_pgn(Round="3.10") + build_pgn("0-1", Round="3.9") + build_pgn("1/2-1/2", Event="B")
    import_text(pgn, order=order)
    header, *rows = cli("export").splitlines(keepends=True)
    assert ",'3.10," in "".join(rows)
    new_store()
    import_text(header + "".join(rows[::-1]), ())
    assert load_result_string() == expected


def test_importing_an_export_into_its_own_store_changes_nothing(cli):
    import_text(build_pgn() + build_pgn("0-1", Round=2, Black=None) + build_pgn(Round=3))
    expected = streaks.load().games[:], streaks.load().gaps
    assert import_text(cli("export", "--all-games"), ()).stored == 0
    assert (streaks.load().games[:], streaks.load().gaps) == expected
