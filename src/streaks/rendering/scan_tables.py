"""The ranked tables of `scan`, which the terminal and the report share."""

from collections.abc import Iterator

import numpy as np

from streaks.analysis.field.results import Performance, PlayerSeason, Scan
from streaks.analysis.records import Records
from streaks.core.text import format_count
from streaks.rendering.command_output import Table
from streaks.rendering.formatting import format_probability

DEFAULT_TOP = 10

_TEST_LABELS = {"lasting": "all games", "events": "some events", "run": "one streak"}
_TEST_HEADER = ["Chance", "In field", ""]


def build_ranked_tables(scan: Scan, top: int | None) -> Iterator[tuple[str, Table]]:
    """Yield each table with its title. One player's events and one event's standings are whole."""
    performances, counts = scan.performances, scan.test_counts
    adjective = "best" if scan.direction == "over" else "worst"
    if scan.player:
        index_by_name = {event.name: index for index, event in enumerate(scan.events)}
        order = np.argsort([index_by_name[name] for name in performances.columns["event"]])
        title = f"{scan.player}'s {format_count(len(performances), 'event')}"
        yield title, _build_performance_table(performances[order][:top], ["Event"])
    elif scan.event and len(names := set(performances.columns["event"])) == 1:
        yield f"Standings of {names.pop()}", _build_standings_table(performances, top)
    else:
        labels = ["Player", "Event"] if scan.event_count > 1 else ["Player"]
        performance_count = format_count(len(performances), "performance")
        title = f"The {adjective} of {performance_count}, for their ratings"
        yield (
            title,
            _build_performance_table(performances[: top or DEFAULT_TOP], labels),
        )
    if len(scan.players) and scan.player:
        title = f"All of {scan.player}'s games, tested among {counts.players:,} players"
        yield title, _build_player_table(scan.players)
    elif len(scan.players) and not scan.event:
        title = (
            f"The {adjective} of {format_count(counts.players, 'player')}, over all their events"
        )
        yield title, _build_player_table(scan.players[: top or DEFAULT_TOP])


def _format_test(row: PlayerSeason | Performance) -> list[str]:
    return [
        format_probability(row.p_value),
        format_probability(row.p_adjusted),
        "flag" * row.flagged,
    ]


def _format_performance(row: Performance) -> list[str]:
    rating, performance = ("" if r is None else f"{r:.0f}" for r in (row.rating, row.performance))
    score = f"{row.score:g}/{row.games}"
    return [rating, score, f"{row.expected_score:.1f}", performance, *_format_test(row)]


def _build_performance_table(records: Records[Performance], labels: list[str]) -> Table:
    rows = [
        [*(getattr(row, name.lower()) for name in labels), *_format_performance(row)]
        for row in records
    ]
    header = [*labels, "Rating", "Score", "Expected", "Perf.", *_TEST_HEADER]
    return Table(header, rows, left_aligned_columns=range(len(labels)))


def _build_standings_table(records: Records[Performance], top: int | None) -> Table:
    points = np.sort(-records.columns["points"])
    standings = records[np.lexsort((records.columns["p_value"], -records.columns["points"]))]
    rows = [
        [
            str(np.searchsorted(points, -row.points) + 1),
            row.player,
            f"{row.points:g}",
            *_format_performance(row),
        ]
        for row in standings[:top]
    ]
    header = ["#", "Player", "Points", "Rating", "Played", "Expected", "Perf.", *_TEST_HEADER]
    return Table(header, rows, left_aligned_columns=[1])


def _build_player_table(records: Records[PlayerSeason]) -> Table:
    rows = [
        [
            row.player,
            f"{row.events:,}",
            f"{row.score:g}/{row.games}",
            f"{row.expected_score:.1f}",
            f"{row.excess_rating:+.0f}",
            _TEST_LABELS[row.test],
            *_format_test(row),
        ]
        for row in records
    ]
    header = ["Player", "Events", "Score", "Expected", "Excess", "Seen in", *_TEST_HEADER]
    return Table(header, rows, left_aligned_columns=[0, 5])
