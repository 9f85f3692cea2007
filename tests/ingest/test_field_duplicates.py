import pytest
from fields import read_season_rows, write_rows

import streaks


def read_first_event():
    return [row for row in read_season_rows() if row["Event"].endswith("01")]


@pytest.mark.parametrize(
    "changes",
    [
        {"Date": "2024-01-03"},
        {"Event": "Another name"},
        {"Event": "Another name", "Date": "", "WhiteElo": ""},
    ],
)
@pytest.mark.parametrize("step", [1, 9])
def test_a_copy_with_other_dates_or_another_name_counts_once(changes, step):
    rows = read_first_event()
    copy = [row | changes for row in rows[::step]]
    result = streaks.scan([write_rows(copy, "top.csv"), write_rows(rows)])
    assert (result.games, result.left_out, result.event_count) == (
        len(rows),
        {"duplicate": len(copy)},
        1,
    )


def test_a_finished_copy_prevails_over_a_later_unfinished_one():
    rows = read_first_event()
    result = streaks.scan(
        [write_rows(rows), write_rows([row | {"Result": "*"} for row in rows], "live.csv")]
    )
    assert (result.games, result.left_out) == (len(rows), {"duplicate": len(rows)})


@pytest.mark.parametrize(
    "changes", [{"Date": "2024-01-09", "Result": "1-0"}, {"Date": "2025-01-02"}]
)
def test_the_same_schedule_with_other_results_or_in_another_year_is_another_event(changes):
    rows = read_first_event()
    result = streaks.scan(
        [write_rows(rows), write_rows([row | changes for row in rows], "next.csv")]
    )
    assert (result.games, result.event_count) == (2 * len(rows), 2)
