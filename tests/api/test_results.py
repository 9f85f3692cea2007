import pandas as pd
import polars as pl
import pytest

import streaks

CALLS = {
    "export": streaks.export,
    "exact --count 2": lambda: streaks.exact(count=2),
    "simulate --seed 1 --iterations 100": lambda: streaks.simulate(seed=1, iterations=100),
    "check --seed 1 --iterations 1000": lambda: streaks.check(seed=1, iterations=1000),
    "calibrate": streaks.calibrate,
    "runs": streaks.find_runs,
    "runs --score 1/2": lambda: streaks.find_runs(score="1/2"),
    "compare": streaks.compare,
}
OTHER_CALLS = {
    "odds --games 9 --win .5 --length 2 --count 2": lambda: streaks.odds(9, 0.5, 2, count=2),
    "match --games 2 --win .3 --draw .5 --iterations 9 --seed 1": lambda: streaks.match(
        2, win=0.3, draw=0.5, iterations=9, seed=1
    ),
}


def assert_attributes_equal(actual, document):
    if isinstance(document, dict):
        for key, value in document.items():
            assert_attributes_equal(
                actual[key] if isinstance(actual, dict) else getattr(actual, key), value
            )
    elif isinstance(document, list):
        for item, value in zip(actual, document, strict=True):
            assert_attributes_equal(item, value)
    else:
        assert actual == document


@pytest.mark.parametrize("command", CALLS | OTHER_CALLS)
def test_every_json_key_is_an_attribute(stored_history, cli, command):
    result, document = (CALLS | OTHER_CALLS)[command](), cli.json(*command.split())
    assert_attributes_equal(result.rows if command == "export" else result, document)


@pytest.mark.parametrize("command", CALLS)
def test_to_dict_has_the_csv_columns_and_suits_data_frames(stored_history, cli, command):
    result = CALLS[command]()
    header, *lines = cli(*command.split(), "--format", "csv").splitlines()
    for frame in pd.DataFrame(result.to_dict()), pl.DataFrame(result.to_dict()):
        assert (list(frame.columns), len(frame)) == (header.split(","), len(lines))
    assert len(repr(result)) < 100 and "Player_One" in repr(result)


def test_empty_table_keeps_its_columns(stored_history, cli):
    assert cli("runs", "--min-length", 99, "--format", "csv").startswith("kind,length,score,")
    assert cli.json("runs", "--min-length", 99)["runs"] == []
    assert "has 0 winning streaks of at least 99 games" in cli("runs", "--min-length", 99)
