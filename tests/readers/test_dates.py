"""Dates and times as files spell them."""

from datetime import date, timedelta

import pytest
from samples import build_pgn, import_text

import streaks


def import_times(*tag_sets):
    """Return each game's timestamp, in file order."""
    games = (build_pgn(**{"Round": n + 1, "Black": n} | tags) for n, tags in enumerate(tag_sets))
    import_text("".join(games))
    return [game.ended_at for game in sorted(streaks.load().games, key=lambda g: int(g.opponent))]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ("01.02.2020 01.14.2020", "2020-01-02 2020-01-14"),
        ("01/02/2020 14/02/2020", "2020-02-01 2020-02-14"),
        ("01.02.2020 03.02.2020", "2020-02-01 2020-02-03"),
        ("3/1/75 9/17/75", "1975-03-01 1975-09-17"),
        ("75.03.01 05.03.02", "1975-03-01 2005-03-02"),
        ("2011.05.11 2011.19.11 2011.20.11", "2011-11-05 2011-11-19 2011-11-20"),
        ("2011.05.11 2011.19.11 2011.11.20", "2011-05-11 2011 2011-11-20"),
        ("1926.06.31 2021.05.09` 2021.02.29 19x1.1971", "1926-06 2021-05-09 2021-02 1971"),
        ("1971.??.?? 1971.05.?? ??.??.1972 1973.00.00", "1971 1971-05 1972 1973"),
        ("20200501 43952 1588291200000", "2020-05-01 2020-05-01 2020-05-01T00:00:00Z"),
        ("1-May-75 May-2020 1.50421E+12", "1975-05-01 2020-05 2017-08-31T20:06:40Z"),
        ("2020-05-01T23:30:00-02:00", "2020-05-02T01:30:00Z"),
    ],
)
def test_a_file_has_one_date_order(texts, expected):
    assert import_times(*({"Date": text} for text in texts.split())) == expected.split()


def test_a_two_digit_year_is_never_in_the_future():
    day = date.today() + timedelta(days=40)
    (actual,) = import_times({"Date": f"15.{day:%m.%y}"})
    assert int(actual[:4]) == day.year - 100


def test_the_deciding_date_may_be_in_a_later_block(monkeypatch):
    monkeypatch.setattr("streaks.readers.pgn.reader.BLOCK_SIZE", 400)
    times = import_times(*[{"Date": "01.02.2020"}] * 7, {"Date": "01.14.2020"})
    assert times == ["2020-01-02"] * 7 + ["2020-01-14"]


@pytest.mark.parametrize("texts", ["01/02/2024", "01.02.2024 13.01.2024 01.14.2024"])
def test_an_ambiguous_date_is_refused(texts):
    with pytest.raises(
        streaks.InputError, match=r"line 1, the date '01.02.2024'.*day or its month"
    ):
        import_times(*({"Date": text} for text in texts.split()))


@pytest.mark.parametrize(
    ("tag_sets", "expected"),
    [
        ([{"EndTime": "8:01:58 PDT"}], ["01T15:01:58Z"]),
        ([{"EndTime": "23:50:00"}, {"EndTime": "0:05:00"}], ["01T23:50:00Z", "02T00:05:00Z"]),
        ([{"EndTime": "18:00:00"}, {"EndTime": "17:00:00"}], ["01", "01"]),
        ([{"EndTime": "18:00:00"}, {}], ["01", "01"]),
        (
            [{"EndTime": text, "Round": "?"} for text in ("23:40:00", "23:50:00", "0:05:00")],
            ["01T23:40:00Z", "01T23:50:00Z", "02T00:05:00Z"],
        ),
        (
            [{"UTCDate": "2020.05.01", "UTCTime": "23:58:00", "EndTime": "0:03:00"}],
            ["02T00:03:00Z"],
        ),
        (
            [{"EndTime": text, "Round": "?"} for text in ("21:00:00", "8:00:00", "22:00:00")],
            ["01T21:00:00Z", "01T08:00:00Z", "01T22:00:00Z"],
        ),
        ([{"StartTime": "14:00:00"}], ["01T14:00:00Z"]),
        ([{"UTCDate": "2020.05.01", "UTCTime": "10:00:00"}], ["01T10:00:00Z"]),
        ([{"UTCDate": "2020.05.01", "UTCTime": "10:00:00", "StudyName": "Round 1"}], ["01"]),
        ([{"UTCDate": "2023.11.17", "UTCTime": "10:00:00"}], ["01"]),
    ],
)
def test_times_of_day(tag_sets, expected):
    assert import_times(*tag_sets) == [f"2020-05-{suffix}" for suffix in expected]


def test_a_broadcast_with_no_date_is_ordered_by_round():
    def build_tags(number, clock):
        tags = {"Date": None, "Round": f"{number}.1", "UTCDate": "2025.06.18", "UTCTime": clock}
        return tags | {
            "Event": f"R{number}: A - B",
            "StudyName": f"R{number}",
            "ChapterName": "A - B",
        }

    assert import_times(build_tags(2, "07:00:00"), build_tags(1, "08:00:00")) == ["", ""]
    assert ([game.round for game in streaks.load().games], streaks.load().gaps) == (
        ["1.1", "2.1"],
        (),
    )


def test_a_two_digit_year_that_may_be_first_is_refused():
    with pytest.raises(streaks.InputError, match="year first or last"):
        import_times(*({"Date": text} for text in ("20/01/15", "20/02/03", "21/01/02")))
