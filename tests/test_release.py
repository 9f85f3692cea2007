"""A store written by release 0.1.0 opens whole, and every command gives its recorded output."""

import contextlib
import csv
import io
import json
import lzma
import re
import shlex
import shutil
import sqlite3
from pathlib import Path

import pytest

import streaks

FIXTURE_DIRECTORY = Path(__file__).parent / "fixtures/release_0_1_0"
RECORDING = json.loads(lzma.decompress((FIXTURE_DIRECTORY / "outputs.json.xz").read_bytes()))
SIMULATION_ITERATIONS = 2000  # in every recorded `simulate`
ADDED_LINE = re.compile(r"^That streak: .*\n", re.MULTILINE)  # when the longest streak was played
P_VALUE_KEYS = ["p_value", "p_value_whole_history"]
VERDICT_KEYS = [*P_VALUE_KEYS, "p_overall", "verdict", "wins_to_flag", "form", "streaks"]
RUN_KEYS = [*P_VALUE_KEYS, "p_as_unlikely", "is_bound", "causes"]


@pytest.fixture
def released_store(data_directory):
    data_directory.mkdir()
    shutil.copy(FIXTURE_DIRECTORY / "streaks.sqlite3", data_directory)


@pytest.fixture
def upgraded_store(released_store, data_directory):
    """Undo what is reported differently on purpose; test_migrations.py asserts those changes."""
    spellings = {"anna": ["Generated, Anna", "Generated,A"], "boris": []}
    for name, players in spellings.items():
        shutil.copy(FIXTURE_DIRECTORY / f"{name}.pgn.xz", ".")
        imported = streaks.import_games(
            f"{name}.pgn.xz", players, order="file", time_class="classical"
        )
        assert imported.stored == 0
    with (
        contextlib.closing(sqlite3.connect(data_directory / "streaks.sqlite3")) as connection,
        connection,
    ):
        connection.execute("DELETE FROM gaps WHERE key IN ('2023-01', 'until 1673308800000')")
        connection.execute("UPDATE gaps SET kind = 'missing'")


def parse_cell(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def parse_output(command, output):
    if command.endswith("json"):
        return json.loads(output)
    if command.endswith("csv"):
        rows = csv.DictReader(io.StringIO(output))
        return [{name: parse_cell(cell) for name, cell in row.items()} for row in rows]
    return ADDED_LINE.sub("", output)


def assert_contains(actual, expected, path=""):
    """Assert that `actual` has every key and value of `expected`. It may have more keys."""
    if isinstance(expected, dict):
        assert [key for key in actual if key in expected] == list(expected), path
        for key in expected:
            assert_contains(actual[key], expected[key], f"{path}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for index, item in enumerate(expected):
            assert_contains(actual[index], item, f"{path}[{index}]")
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-6, abs=1e-12), path
    else:
        assert (actual, type(actual)) == (expected, type(expected)), path


def assert_same_simulation(actual, expected):
    """A seed's samples differ from the release's, so compare estimates within sampling error."""
    if isinstance(expected, str):
        assert actual.partition(", is ")[0] == expected.partition(", is ")[0]
        return
    if isinstance(expected, dict):
        assert_contains(actual, {**expected, "lengths": actual["lengths"]})
        actual, expected = actual["lengths"], expected["lengths"]
    assert min(len(actual), len(expected)) > 5
    for actual_row, row in zip(actual, expected, strict=False):
        assert_contains(actual_row, {key: actual_row[key] for key in row})
        assert (actual_row["length"], actual_row["actual"]) == (row["length"], row["actual"])
        for key in "expected", "p_exactly", "p_at_least":
            variance = (actual_row[key] + row[key] + 0.001) / SIMULATION_ITERATIONS
            assert actual_row[key] == pytest.approx(row[key], abs=5 * variance**0.5)
        for key in "low", "high":
            assert actual_row[key] == pytest.approx(row[key], abs=2)


def assert_same_runs(actual, expected, is_fitted):
    """The verdict's method differs from the release's. Its keys and its runs' facts do not."""
    if isinstance(expected, str):
        assert actual.partition("'s ")[0] == expected.partition("'s ")[0]
        return
    if isinstance(expected, dict):
        assert_contains(actual, expected | {key: actual[key] for key in VERDICT_KEYS})
        actual, expected = actual["streaks"], expected["streaks"]
    changed_keys = RUN_KEYS + ["p_these_games"] * is_fitted
    rows = {(row["first_game"], row["last_game"], row["kind"]): row for row in actual}
    pairs = [(rows.get((r["first_game"], r["last_game"], r["kind"])), r) for r in expected]
    assert any(row for row, _ in pairs)
    for row, expected_row in pairs:
        if row:
            changed = {key: row[key] for key in changed_keys if key in expected_row}
            assert_contains(row, expected_row | changed)


@pytest.mark.parametrize("command", RECORDING["commands"])
def test_command_output_matches_the_release(upgraded_store, cli, command):
    # The release had one prior for every site.
    is_fitted = command.split()[0] not in ("list", "odds", "match") and "classic" not in command
    output = cli(*shlex.split(command), *["--prior", "generic"] * is_fitted)
    actual = parse_output(
        command, re.sub(r"--prior generic | · --prior generic$", "", output, flags=re.M)
    )
    expected = parse_output(command, RECORDING["commands"][command])
    if command.startswith("check"):
        assert_same_runs(actual, expected, is_fitted)
    elif command.startswith("simulate"):
        assert_same_simulation(actual, expected)
    elif command.startswith("exact") and command.endswith("table"):
        # A window is named, and has a warning.
        text = re.sub(r" in the \d+ selected games(?= is)|Only the \d+ selected .*\n", "", actual)
        text = re.sub(r"the \d+ selected games", "these games", text)
        assert text.replace(" against the same opponents", "") == expected != actual
    elif command.startswith("calibrate") and command.endswith("table"):
        assert re.sub(r"(?s)Win streaks, .*?\n\n.*?\n\n", "", actual) == expected
    else:
        assert_contains(actual, expected)


@pytest.mark.parametrize("command", RECORDING["imports"])
def test_import_output_matches_the_release(cli, command):
    shutil.copy(FIXTURE_DIRECTORY / shlex.split(command)[1], ".")
    assert_contains(
        json.loads(cli(*shlex.split(command))), json.loads(RECORDING["imports"][command])
    )


def test_plot_draws_the_simulation_that_the_release_saved(released_store, cli):
    completed = cli.run("plot", "Generated, Anna", "--image", "svg")
    assert "simulating" not in completed.stderr
    assert "500 simulated careers, seed 77" in Path(completed.stdout.split()[0]).read_text("utf-8")
