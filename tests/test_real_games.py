"""Checks on real game files, which are not part of the project. They skip without them."""

import csv
import itertools
import json
import lzma
import subprocess
import sys
from datetime import date

import numpy as np
import pytest
from samples import edit_games, write_test_file
from servers import Lichess
from test_monte_carlo import assert_statistics_match

import streaks
from streaks import Selection
from streaks.api.inputs import load_analysis_input
from streaks.models.elo import ELO_SLOPE

CLASSIC = {
    1: (1505, 1075.58613, 1, 1),
    20: (20, 25.4856921, 1, 1),
    46: (1, 1.16259397, 0.689332072, 1),
    80: (0, 0.131984192, 0.125449731, 0.994136468),
    120: (0, 0.0348002288, 0.0347313724, 0.367565078),
}


@pytest.fixture(scope="module")
def hikaru(shared, tmp_path_factory):
    command = [sys.executable, shared / "tools/replay_chesscom.py", "--throttle", "2023-10"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    with server, pytest.MonkeyPatch.context() as patch:
        try:
            patch.setenv("STREAKS_CHESSCOM_URL", server.stdout.readline().strip())
            patch.setenv("STREAKS_HOME", str(tmp_path_factory.mktemp("hikaru")))
            streaks.fetch("Hikaru")
            return streaks.load()
        finally:
            server.terminate()


def list_longest_streaks(history, selection, kind):
    actual = streaks.simulate(
        history, selection=selection, kind=kind, iterations=1, model="classic"
    ).actual
    return np.repeat(np.arange(1, len(actual) + 1), actual)[::-1].tolist()


@pytest.mark.parametrize(
    ("selection", "results", "wins", "other_lengths"),
    [
        (Selection(), [27334, 3416, 4429], [95, 82, 69, 68, 61, 60], [117, 7]),
        (Selection(all_games=True), [30085, 3597, 4811], [117, 101, 77, 69, 69, 68], [121, 17]),
        (
            Selection(("blitz",), None, date(2023, 1, 1), date(2023, 12, 31)),
            [3068, 380, 478],
            [55, 45, 31, 31, 28, 28],
            [79, 4],
        ),
        (
            Selection((), "180", date(2023, 9, 26), date(2023, 11, 26)),
            [518, 26, 56],
            [55, 45, 35, 34, 28, 26],
            [],
        ),
    ],
)
def test_selections_have_the_reference_counts_and_streaks(
    hikaru, selection, results, wins, other_lengths
):
    result = load_analysis_input(hikaru, selection, "classic").result
    assert [(result == score).sum() for score in (1, 0.5, 0)] == results
    assert list_longest_streaks(hikaru, selection, "win")[:6] == wins
    assert [
        list_longest_streaks(hikaru, selection, kind)[0]
        for kind in ("unbeaten", "loss")[: len(other_lengths)]
    ] == other_lengths


def test_classic_table_matches_reference_values(hikaru):
    actual = streaks.exact(hikaru, model="classic")
    assert actual.basis.left_out == {"variant": 2008, "unrated": 1306}
    for length, row in CLASSIC.items():
        columns = actual.actual, actual.expected, actual.p_exactly, actual.p_at_least
        assert [column[length - 1] for column in columns] == pytest.approx(row, rel=5e-9)


@pytest.mark.parametrize(
    ("kind", "at_100"),
    [("win", None), ("loss", None), ("unbeaten", 0.929697035), ("one-draw", 0.916855026)],
)
def test_simulate_agrees_with_exact(hikaru, kind, at_100):
    exact = streaks.exact(hikaru, model="classic", kind=kind)
    assert not at_100 or exact.p_at_least[99] == pytest.approx(at_100, abs=5e-10)
    assert_statistics_match(
        streaks.simulate(hikaru, model="classic", kind=kind, iterations=200_000, seed=1),
        vars(exact),
        200_000,
    )


def test_fitted_describes_hikaru_without_a_leak(hikaru):
    sample = load_analysis_input(hikaru, Selection(), "fitted")
    probabilities, outcome = (
        sample.prediction.probabilities[sample.index],
        (2 * sample.result).astype(int),
    )
    assert probabilities.mean(axis=0) == pytest.approx(
        np.bincount(outcome) / len(outcome), abs=0.005
    )
    assert 0.60 < -np.log(probabilities[np.arange(len(outcome)), outcome]).mean() < 0.62
    assert not streaks.check(hikaru, seed=1, iterations=5000).flagged


def test_disputed_run_has_the_reference_probability(hikaru):
    first, last = (
        f"https://www.chess.com/game/live/{number}" for number in (93902323867, 93993167631)
    )
    (run,) = streaks.check(hikaru, model="classic", first=first, last=last, iterations=1000).streaks
    assert (run.kind, run.score, run.length, len(run.opponents), run.last_url) == (
        "one-draw",
        45.5,
        46,
        6,
        last,
    )
    assert run.p_these_games == pytest.approx(0.000691858, abs=5e-10)


def test_amateur_is_flagged_only_with_planted_runs(shared):
    assert streaks.import_games(shared / "data/chesscom/amateur-a.pgn.xz").stored == 11128
    history = streaks.load()
    assert (
        0.5
        < load_analysis_input(history, Selection(("blitz",)), "fitted").slopes[0] / ELO_SLOPE
        < 1.2
    )
    assert streaks.check(history, seed=1).p_value > 0.05
    assert streaks.check(history, direction="under", seed=1).p_value > 0.05
    slump_history = edit_games(history, range(5000, 5030), result=0.0)
    assert streaks.check(slump_history, direction="under", seed=1).flagged
    games = history.games
    verdict = streaks.check(edit_games(history, range(6000, 6030), result=1.0), seed=1)
    assert verdict.p_value < 0.01
    assert (
        verdict.streaks[0].start
        <= games[6000].ended_at
        < games[6029].ended_at
        <= verdict.streaks[0].end
    )


@pytest.mark.parametrize(
    ("file", "players", "read", "stored"),
    [
        ("hikaru/pgn/2014-2016.pgn", [], 8494, 8494),
        ("chesscom/magnuscarlsen.pgn", [], 3 * 389, 389),
        ("lichess/amateur-b.ndjson", [], 2907, 2907),
        ("lichess/amateur-c.json", [], 1341, 1341),
        ("lichess/drdrunkenstein.pgn", [], 984, 984),
        ("otb/kasparov.pgn", ["Kasparov, Gary", "Kasparov,G"], 2128, 2116),
        ("otb/fischer.pgn", [], 827, 827),
        ("otb/caruana.pgn", [], 5341, 5340),
        ("otb/twic944.pgn", ["Carlsen,M"], 2953, 5),
    ],
)
def test_every_file_imports_and_survives_an_export(
    shared, cli, new_store, file, players, read, stored
):
    imported = streaks.import_games(shared / f"data/{file}.xz", players)
    assert (imported.read, imported.stored, imported.unreadable) == (read, stored, [])
    assert read == stored + imported.duplicates + imported.other_players + imported.unfinished
    exported = cli("export", "--all-games")
    new_store()
    streaks.import_games(write_test_file(exported))
    assert cli("export", "--all-games") == exported


def test_fischers_1971_matches_stay_whole(shared):
    streaks.import_games(shared / "data/otb/fischer.pgn.xz")
    games = [game for game in streaks.load().games if game.ended_at == "1971"]
    runs = [
        (event, len(list(run))) for event, run in itertools.groupby(game.event for game in games)
    ]
    assert sorted(size for event, size in runs if event.startswith("Candidats")) == [6, 6, 9]


def test_a_lichess_fetch_equals_an_import_of_the_same_games(shared, monkeypatch, new_store):
    file = shared / "data/lichess/amateur-c.json.xz"
    streaks.import_games(file)
    imported = streaks.export(selection=Selection(all_games=True))
    new_store()
    with Lichess(json.loads(lzma.decompress(file.read_bytes()))) as server:
        server.player, server.truncation_counts = "Amateur_C", [500, 300]
        monkeypatch.setenv("STREAKS_LICHESS_URL", server.url)
        streaks.fetch("amateur_c", "lichess")
    assert streaks.export(selection=Selection(all_games=True)) == imported


def test_probabilities_file_supports_another_sport(shared, cli):
    rows = ["win,result"]
    with lzma.open(shared / "data/other/nfl_games.csv.xz", "rt") as file:
        for game in csv.DictReader(file):
            if "NE" in (game["team1"], game["team2"]):
                rows.append(
                    ",".join(
                        str(abs((game["team2"] == "NE") - float(game[key])))
                        for key in ("elo_prob1", "result1")
                    )
                )
    file = write_test_file("\n".join(rows), "patriots.csv")
    assert "is 21 games" in cli("exact", "--probabilities", file)  # The Patriots, 2003 to 2004.
    assert len(cli("plot", "--probabilities", file).splitlines()) == 3
