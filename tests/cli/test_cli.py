import csv
import io
import shlex

import pytest
from samples import PLAYER, build_event_pgn, write_test_file

import streaks
from streaks.engines.monte_carlo import cuda


@pytest.mark.parametrize(
    ("args", "game_count", "extra_left_out"),
    [
        ("", 30, {}),
        ("--no-tournaments", 20, {"tournament": 10}),
        ("--time-class BULLET", 10, {"time_class": 20}),
        ("--time-control 180+0", 20, {"time_control": 10}),
        ("--since 2023-01-10 --until 2023-01-12", 3, {"date": 27}),
    ],
)
def test_selection_counts_left_out_games(stored_history, cli, args, game_count, extra_left_out):
    actual = cli.json("exact", *args.split())
    assert actual["games"] == game_count
    assert actual["left_out"] == {"variant": 10, "unrated": 10, "daily": 10} | extra_left_out


def test_selection_can_add_games(stored_history, cli):
    assert cli.json("exact", "--all-games")["games"] == 60
    assert cli.json("exact", "--time-class", "daily")["games"] == 10


@pytest.mark.parametrize(("until", "game_count"), [("1971-12-31", 2), ("1971-02-28", 1)])
def test_partial_date_counts_only_if_its_period_is_inside(until, game_count, cli):
    pgn = build_event_pgn("W", Date="1971.??.??") + build_event_pgn("W", Date="1971.02.??")
    streaks.import_games(write_test_file(pgn), PLAYER)
    assert cli.json("exact", "--since", "1971-01-01", "--until", until)["games"] == game_count


def test_simulate_repeats_in_each_format(stored_history, cli):
    document = cli.json("simulate", "--iterations", "1e3", "--length", 40)
    assert [row["length"] for row in document["lengths"]] == list(range(1, 41))
    args = ["simulate", "--iterations", 1000, "--length", 40, "--seed", document["seed"]]
    assert cli.json(*args, "--threads", 5) == document
    first_row = next(csv.DictReader(io.StringIO(cli(*args, "--format", "csv"))))
    assert float(first_row["expected"]) == document["lengths"][0]["expected"]
    assert "40 or more is less than 0.30%" in cli(*args)


def test_odds_equal_enumeration(cli):
    actual = cli.json("odds", "--games", 3, "--win", "50%", "--length", 1, "--count", 2)
    keys = "p_at_least", "p_exactly", "expected", "p_count"
    assert [actual[key] for key in keys] == [7 / 8, 4 / 8, 5 / 8, 1 / 8]
    assert cli.json("odds", "--games", 3, "--win", 0.5, "--length", 4)["p_at_least"] == 0


def test_seed_accepts_scientific_notation(stored_history, cli):
    assert cli.json("simulate", "--iterations", "1,000", "--seed", "1e6")["seed"] == 1_000_000


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("simulate --iterations 0", "--iterations must be from 1"),
        ("simulate --threads 0", "--threads must be from 1"),
        ("simulate --seed -1", "--seed must be"),
        ("simulate --length 0", "--length must be"),
        ("simulate --length 1,5", "not an unambiguous number"),
        ("simulate --iterations 100.000", "not an unambiguous number"),
        ("simulate --iterations 1,00,000", "not an unambiguous number"),
        ("simulate --iterations 2.5", "not an integer"),
        ("simulate --since 2024-01-01 --until 2023-01-01", "--since 2024-01-01 is after --until"),
        ("simulate --since yesterday", "YYYY-MM-DD"),
        ("simulate --since 2030-01-01", "set --all-games"),
        ("simulate --time-control 3+0", "--time-control is in seconds"),
        ("simulate --max-draw 0.3", "--model classic"),
        ("simulate --model classic --draw-decay nan", "--draw-decay must be"),
        ("simulate ../x", "../x"),
        ("exact --count 0", "--count must be"),
        ("plot --output games.txt/charts", "Cannot write"),
        ("report --output games.txt/page.html", "Cannot write"),
        ("check --iterations 0", "--iterations must be from 1"),
        ("check --from 1", "both --from and --to"),
        ("odds --games 1.000 --win 0.8 --length 2", "not an unambiguous number"),
        ("odds --games 5 --win 80 --length 2", "from 0 to 1"),
        ("odds --games 5 --win 0.8 --draw 0.3 --length 2", "sum to at most 1"),
        ("odds --games 1e9 --win 0.8 --length 2", "--games must be"),
        ("match --games 2 --ratings 2.800 2750 --draw 0.5", "not an unambiguous number"),
        ("match --games 2 --win 0.3 --draw 0.5 --plot chart.gif", ".png or .svg"),
    ],
)
def test_invalid_arguments_give_one_message(stored_history, cli, command, message):
    assert message in cli.error(*shlex.split(command))


@pytest.mark.skipif(cuda.cuda.is_available(), reason="this machine has a GPU")
def test_missing_gpu_gives_one_message(stored_history, cli):
    assert "No NVIDIA GPU" in cli.error("simulate", "--device", "cuda")
