"""Tables whose columns are PGN tags give the games that the PGN gives."""

import csv
import io
import json
from datetime import date, datetime

import openpyxl
import pandas as pd
import polars as pl
import pytest
from samples import PLAYER, RESULTS, build_pgn, import_text, load_result_string, write_test_file

import streaks

HEADER = [
    "Event",
    "Site",
    "Date",
    "Round",
    "White",
    "Black",
    "Result",
    "WhiteElo",
    "BlackElo",
    "Moves",
]
ROWS = [
    [
        "Open",
        "Town",
        f"2020.05.1{n + 2}",
        n,
        PLAYER,
        f"Peña, {n}",
        RESULTS[result_code],
        2000,
        1900,
        "1. e4 e5",
    ]
    for n, result_code in enumerate("WWLDW", 1)
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SYNONYMS = (
    "Tournament,Location,Game date,Rd,white_player,Black Name,Outcome,White rating,elo_black,AN"
)


def format_table(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def build_workbook(rows):
    workbook, stream = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(["Notes only"])
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append(row)
    workbook.save(stream)
    return stream.getvalue()


def build_game_text(record):
    return build_pgn(record["Result"], record["Moves"], **record | {"Moves": None})


DATED_ROWS = [[*row[:2], date(2020, 5, 13 + n), *row[3:]] for n, row in enumerate(ROWS)]
TABLES = {
    "csv": format_table([HEADER, *ROWS]),
    "semicolons in cp1252": format_table([HEADER, *ROWS], delimiter=";").encode("cp1252"),
    "tabs in utf-16": format_table([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "title and empty rows": format_table([["Results, 2020"], [], HEADER, [""] * 10, *ROWS, []]),
    "repeated header": format_table([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "synonyms": format_table([SYNONYMS.split(","), *ROWS]),
    "decimal rounds": format_table([HEADER, *([*r[:3], f"{r[3]}.0", *r[4:]] for r in ROWS)]),
    "reversed": format_table([HEADER, *ROWS[::-1]]),
    "xlsx": build_workbook([["Results"], [], HEADER, *DATED_ROWS]),
    "json array": json.dumps(RECORDS),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "nested json": json.dumps([{"headers": record} for record in RECORDS]),
    **{
        f"pandas {orient}": pd.DataFrame(RECORDS).to_json(orient=orient)
        for orient in ("columns", "split", "index", "table")
    },
    "year, month and day": format_table(
        [[*HEADER[:2], "Year", "Month", "Day", *HEADER[3:]]]
        + [[*row[:2], *row[2].split("."), *row[3:]] for row in ROWS]
    ),
    "pgn column": format_table([["id", "pgn"], *enumerate(map(build_game_text, RECORDS))]),
}


@pytest.fixture
def expected_games(new_store):
    import_text("".join(map(build_game_text, RECORDS)))
    games = list(streaks.load().games)
    new_store()
    return games


@pytest.mark.parametrize("name", TABLES)
def test_a_table_equals_the_pgn(name, expected_games):
    import_text(TABLES[name])
    assert streaks.load().games == expected_games


@pytest.mark.parametrize("library", [pd, pl])
def test_a_dataframe_equals_the_pgn(library, expected_games):
    frame = library.DataFrame(
        dict(zip(HEADER, map(list, zip(*DATED_ROWS, strict=True)), strict=True))
    )
    streaks.import_games(frame)
    assert streaks.load().games == expected_games


def test_column_option_names_other_headers(cli, expected_games):
    header = [{"White": "Bianco", "Black": "Nero"}.get(name, name) for name in HEADER]
    file = write_test_file(format_table([header, *ROWS]))
    assert "no White column" in (message := cli.error("import", file)) and "--column" in message
    assert "'Weiss'" in cli.error("import", file, "--column", "White=Weiss")
    assert "'Shade'" in cli.error("import", file, "--column", "Shade=Nero")
    cli("import", file, "--column", "white=bianco", "--column", "Black=Nero")
    assert streaks.load().games == expected_games


def test_the_kaggle_lichess_layout():
    header = (
        "id,rated,created_at,last_move_at,turns,victory_status,winner,increment_code,white_id,"
        "white_rating,black_id,black_rating,moves\n"
    )
    import_text(
        header
        + "AAAAaaaa,TRUE,1504210000000,1504210600000,3,outoftime,white,15+2,ana,1500,b,1191,d4\n"
        "BBBBbbbb,False,1504110000000,1504110600000,2,draw,draw,5+0,c,1322,ana,1490,e4 e5\n",
        (),
    )
    history = streaks.load()
    assert (history.site, history.player, load_result_string()) == ("lichess", "ana", "DW")
    assert [(g.id, g.rated, g.time_control, g.time_class, g.tournament) for g in history.games] == [
        ("BBBBbbbb", False, "300", "blitz", False),
        ("AAAAaaaa", True, "900+2", "rapid", False),
    ]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Winner", [PLAYER, "Rival", "draw"]),
        ("winner,status", ["white,mate", "black,resign", ",stalemate"]),
        ("Result", ["1", "0", "0.5"]),
        ("white_result,black_result", ["win,resigned", "timeout,win", "agreed,agreed"]),
    ],
)
def test_other_forms_of_a_result(header, cells):
    rows = (f"{PLAYER},Rival,{n},{cell}\n" for n, cell in enumerate(cells, 1))
    import_text(f"White,Black,Round,{header}\n" + "".join(rows))
    assert load_result_string() == "WLD"


def test_an_unreadable_row_is_a_gap():
    imported = import_text(format_table([HEADER, *ROWS]).replace("0-1", "Jan-00"))
    assert (imported.unreadable[0].line, load_result_string()) == (4, "WW|DW")


def test_a_quotation_mark_cannot_swallow_rows():
    with pytest.raises(streaks.InputError, match="quotation mark"):
        import_text('White,Black,Result\nA,"B,1-0\nA,C,0-1\nA,D",1-0\n', "A")


@pytest.mark.parametrize(
    ("header", "expected"), [(HEADER[4:7], "WWLDW"), (["a", "b", "c"], "WW|DW")]
)
def test_a_row_with_an_empty_pgn_cell_is_accounted_for(header, expected):
    cells = [build_game_text(record) * (record["Result"] != "0-1") for record in RECORDS]
    rows = ([*row[4:7], cell] for row, cell in zip(ROWS, cells, strict=True))
    assert import_text(format_table([[*header, "PGN"], *rows])).read == 5
    assert load_result_string() == expected


def test_a_bare_score_beside_a_color_is_refused():
    with pytest.raises(streaks.InputError, match="White's or the player's"):
        import_text("White,Black,Color,Score\nA,B,black,1\n", "B")


def test_midnight_in_a_column_of_times_is_a_time():
    times = [datetime(2020, 5, 1, 23, 50), datetime(2020, 5, 2), datetime(2020, 5, 2, 0, 10)]
    rows = ([PLAYER, "Rival", "1-0", time] for time in times)
    import_text(build_workbook([["White", "Black", "Result", "Date"], *rows]))
    assert (load_result_string(), streaks.load().games[1].ended_at) == (
        "WWW",
        "2020-05-02T00:00:00Z",
    )
