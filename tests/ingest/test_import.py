"""Formats, archives and directories, and the counts that add up."""

import bz2
import gzip
import io
import json
import lzma
import os
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import (
    PLAYER,
    build_chesscom_game,
    build_event_pgn,
    build_lichess_game,
    format_ndjson,
    import_text,
    load_result_string,
    write_test_file,
)

import streaks
from streaks.readers.archives import zstd

RESULTS = "WWLDWL"
LICHESS = [build_lichess_game(n, result_code) for n, result_code in enumerate(RESULTS)]
CHESSCOM = [build_chesscom_game(n, result_code) for n, result_code in enumerate(RESULTS)]
MONTHS = [{"games": CHESSCOM[:2]}, {"games": CHESSCOM[2:]}]
FORMATS = {
    "ndjson": format_ndjson(LICHESS),
    "newest first": format_ndjson(LICHESS[::-1]),
    "array": json.dumps(LICHESS, indent=4),
    "windows": "\ufeff" + format_ndjson(LICHESS).replace("\n", "\r\n\r\n"),
    "months on lines": format_ndjson(MONTHS),
    "months concatenated": "".join(map(json.dumps, MONTHS)),
    "array of months": json.dumps(MONTHS),
    "pgn": build_event_pgn(RESULTS),
}


def compress_with_zip(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner/games.pgn", content)
        archive.writestr("__MACOSX/._games.pgn", b"\0\5")
    return stream.getvalue()


COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress, compress_with_zip]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", FORMATS)
def test_each_format_and_importing_twice_changes_nothing(name, encoding, monkeypatch):
    monkeypatch.setattr("streaks.readers.json.values._BLOCK_SIZE", 100)
    import_text(FORMATS[name].encode(encoding))
    expected = streaks.load()
    assert streaks.import_games("games.txt", PLAYER).duplicates == 6
    assert (load_result_string(), streaks.load()) == (RESULTS, expected)


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_archives_from_standard_input(compress, cli):
    content = compress(FORMATS["pgn"].encode())
    assert cli.json("import", "-", "--player", PLAYER, stdin=content)["stored"] == 6


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_truncated_archive_is_refused_with_the_store_unchanged(compress, cli):
    truncated = write_test_file(compress(build_event_pgn(RESULTS * 50).encode())[:-12], "cut.bin")
    files = write_test_file(FORMATS["ndjson"]), truncated
    assert "cut.bin is cut off" in cli.error("import", *files, "--player", PLAYER)
    assert streaks.list_histories() == []


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><p>Sign in", "web page"),
        ("// my games\n" + FORMATS["ndjson"], "text before its JSON"),
        ("shopping list\n", "no games"),
        ('{"code": 0, "message": "User not found."}', "error message"),
        (FORMATS["array"][:-300], "cut off"),
        (FORMATS["pgn"].encode("utf-16-le"), "--encoding"),
        ("[" * 10**5 + "{}", "no games"),
        ('{"a":' * 10**5, "not valid JSON"),
        (b"\xd0\xcf\x11\xe0 not a workbook", "not a workbook"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(content, expected, cli):
    assert expected in cli.error("import", write_test_file(content), "--player", PLAYER)
    assert streaks.list_histories() == []


def test_a_missing_file_and_an_unknown_encoding_are_named(cli):
    assert "nothing.pgn cannot be read" in cli.error("import", "nothing.pgn")
    assert "--encoding must name" in cli.error("import", "nothing.pgn", "--encoding", "zip")


def test_a_directory_with_games_from_two_sites_makes_two_histories(cli):
    Path("all/deep").mkdir(parents=True)
    write_test_file(FORMATS["ndjson"], "all/a.ndjson")
    write_test_file(build_event_pgn("WL"), "all/deep/b.PGN")
    write_test_file("hello", "all/notes.md")
    completed = cli.run("import", "all")
    assert "8 stored" in completed.stdout and "notes.md" in completed.stderr
    assert (load_result_string(), load_result_string("otb:player_one")) == (RESULTS, "WL")
    assert "several sites" in cli.error("exact", PLAYER)


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_linked_directory_is_read_once():
    for name in "all", "elsewhere":
        Path(name).mkdir()
    write_test_file(FORMATS["ndjson"], "elsewhere/a.ndjson")
    Path("all/link").symlink_to("../elsewhere")
    Path("elsewhere/loop").symlink_to("../all")
    assert streaks.import_games("all").read == 6
    Path("all/broken.pgn").symlink_to("nowhere")
    with pytest.raises(streaks.InputError, match=r"broken\.pgn cannot be read"):
        streaks.import_games("all")


def test_an_unreadable_directory_is_named(monkeypatch):
    Path("all/locked").mkdir(parents=True)
    write_test_file(FORMATS["ndjson"], "all/a.ndjson")
    list_directory = Path.iterdir

    def list_unless_locked(path):  # Permissions do not stop the root user.
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return list_directory(path)

    monkeypatch.setattr(Path, "iterdir", list_unless_locked)
    with pytest.raises(streaks.InputError, match="locked cannot be read: Permission denied"):
        streaks.import_games("all")


def test_a_broken_line_is_counted_and_is_a_gap():
    lines = FORMATS["ndjson"].splitlines(keepends=True)
    lines[2] = lines[2][:70] + "\n"
    imported = import_text("".join(lines), ())
    assert (imported.read, imported.unreadable[0].line, load_result_string()) == (6, 3, "WW|DWL")


@given(
    name=st.sampled_from(sorted(FORMATS)),
    offset=st.integers(0, 10**6),
    deleted_size=st.integers(0, 40),
    noise=st.binary(max_size=4),
)
def test_a_damaged_file_gives_a_tally_or_a_clear_error(
    new_store, name, offset, deleted_size, noise
):
    new_store()
    content = FORMATS[name].encode()
    offset %= len(content)
    try:
        imported = import_text(content[:offset] + noise + content[offset + deleted_size :])
    except streaks.InputError:
        assert streaks.list_histories() == []
    else:
        counts = imported.stored, imported.duplicates, imported.other_players, imported.unfinished
        assert imported.read == sum(counts) + len(imported.unreadable) and min(counts) >= 0
        assert imported.stored == sum(history.games for history in streaks.list_histories())
        assert imported.read >= 6 or imported.unreadable
