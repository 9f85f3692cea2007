"""Input past a limit is refused before it is parsed or held."""

import gzip
import io
import zipfile

import openpyxl
import pytest
from samples import build_lichess_game, build_pgn, format_ndjson, import_text, write_test_file

import streaks
from streaks.core import limits

OVERSIZED_COUNT = limits.MAX_GAME_BYTES // 8


@pytest.mark.parametrize(
    "content",
    [
        "x" * (limits.MAX_GAME_BYTES + 1),
        build_pgn(moves="e4 e5 d4\n" * OVERSIZED_COUNT),
        '[Annotator "x"]\n' * OVERSIZED_COUNT,
        '[Event "x"]\n' * OVERSIZED_COUNT,
        '[White "a"][Black "b"]\n' * OVERSIZED_COUNT,
    ],
    ids=["line", "game", "tags", "roster tags", "players with no result"],
)
def test_an_endless_game_is_refused(content):
    with pytest.raises(streaks.InputError, match="over the limit of 4 MiB"):
        import_text(content)


def compress_with_zip(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("games.pgn", content)
    return stream.getvalue()


@pytest.mark.parametrize(
    "compress", [gzip.compress, compress_with_zip, lambda data: gzip.compress(gzip.compress(data))]
)
def test_an_archive_that_expands_hugely_is_refused(compress, monkeypatch):
    content = compress(build_pgn().encode() * 6000)
    assert import_text(content).read == 6000
    monkeypatch.setattr(limits, "MAX_UNCHECKED_EXPANSION_BYTES", limits.MIB // 2)
    with pytest.raises(streaks.InputError, match="100 times its size"):
        import_text(content)


@pytest.mark.parametrize(
    ("limit", "content", "expected"),
    [
        ("MAX_GAME_COUNT", build_pgn() * 11, "10 games"),
        ("MAX_GAME_COUNT", "White,Black,Result\n" + "a,b,1-0\n" * 11, "10 rows"),
        ("MAX_UNREADABLE_COUNT", '{"games":[' + "{}," * 11 + "{}]}", "10 unreadable"),
        ("MAX_DOCUMENT_BYTES", "White,Black,Result\na,b,1-0\n", "Split it"),
        ("MAX_JSON_VALUE_COUNT", '{"games":[' + "{}," * 11, "10 values"),
    ],
    ids=range(5),
)
def test_each_limit_is_enforced(limit, content, expected, monkeypatch):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(streaks.InputError, match=expected):
        import_text(content)
    assert streaks.list_histories() == []


def test_a_workbook_with_a_huge_range_is_refused():
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = workbook.active["XFD1000000"] = "x"
    workbook.save("games.xlsx")
    with pytest.raises(streaks.InputError, match="cells in a sheet"):
        streaks.import_games("games.xlsx")


def test_too_many_rows_of_probabilities_are_refused():
    with pytest.raises(streaks.InputError, match="5,000,000 rows"):
        streaks.read_probabilities(write_test_file("win\n" + "1\n" * (limits.MAX_GAME_COUNT + 1)))


def test_every_broken_line_is_counted():
    line = format_ndjson([build_lichess_game(0)])
    imported = import_text(
        line + (line[:70] + "\n") * 3000 + format_ndjson([build_lichess_game(1)])
    )
    assert (imported.stored, [game.line for game in imported.unreadable]) == (
        2,
        list(range(2, 3002)),
    )
