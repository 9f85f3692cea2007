"""The output of `scan`."""

from streaks.analysis.field.confounders import Cause
from streaks.analysis.field.results import Performance, PlayerSeason, Scan
from streaks.analysis.records import Records
from streaks.core.columns import Columns
from streaks.core.options import Direction
from streaks.rendering import scan_messages
from streaks.rendering.command_output import (
    Block,
    ColumnTable,
    CommandOutput,
    JsonObject,
    StyledText,
)
from streaks.rendering.scan_tables import DEFAULT_TOP, build_ranked_tables

_TEST_KEYS = ("p_value", "p_adjusted", "q_value", "flagged", "causes")
_PLAYER_KEYS = ("player", "games", "events", "score", "expected_score", "excess_rating", "test")
_PERFORMANCE_KEYS = (
    "player",
    "event",
    "rating",
    "games",
    "points",
    "score",
    "expected_score",
    "performance",
)


def build_scan_output(scan: Scan, top: int | None) -> CommandOutput:
    def read_csv_columns(rows: slice) -> Columns:
        columns = _serialize_records(scan.performances[rows], _PERFORMANCE_KEYS, scan.direction)
        return {**columns, "causes": ["; ".join(causes) for causes in columns["causes"]]}

    return CommandOutput(
        lambda: _build_blocks(scan, top),
        lambda: serialize_scan(scan),
        lambda: ColumnTable(len(scan.performances), read_csv_columns),
        [
            scan_messages.format_settings(scan),
            scan_messages.format_left_out(scan.left_out),
            *scan_messages.format_incomplete_events(scan.incomplete_events),
            " ".join(scan_messages.format_model(scan)),
            scan_messages.format_method(scan),
            scan_messages.LIMITS,
        ],
    )


def format_flags(scan: Scan, top: int | None) -> list[str]:
    return [
        scan_messages.format_flag(row, scan.direction)
        for records in (scan.performances, scan.players)
        for row in records[records.columns["flagged"]][:top]
    ]


def serialize_scan(scan: Scan) -> JsonObject:
    model = scan.model
    return {
        "site": scan.site,
        "direction": scan.direction,
        "games": scan.games,
        "left_out": scan.left_out,
        "event_count": scan.event_count,
        "player_count": scan.player_count,
        "log_loss": scan.log_loss,
        "converged": scan.converged,
        "model": {
            "iteration_count": model.iteration_count,
            "constants": model.constants,
            "are_variances_fitted": model.are_variances_fitted,
            "offset_sd": model.offset_sd,
            "form_sd": model.form_sd,
            "color_advantage": model.color_advantage,
            "unrated_entry_count": model.unrated_entry_count,
            "has_post_game_ratings": model.has_post_game_ratings,
        },
        "incomplete_events": [
            {"name": event.name, "missing_rounds": event.missing_rounds}
            for event in scan.incomplete_events
        ],
        "tail_counts": [
            {
                "threshold": row.threshold,
                "observed": row.observed,
                "expected": row.expected,
                "expected_limit": row.expected_limit,
            }
            for row in scan.tail_counts
        ],
        "players": ColumnTable(
            len(scan.players),
            lambda rows: _serialize_records(scan.players[rows], _PLAYER_KEYS, scan.direction),
        ),
        "performances": ColumnTable(
            len(scan.performances),
            lambda rows: _serialize_records(
                scan.performances[rows], _PERFORMANCE_KEYS, scan.direction
            ),
        ),
    }


def _serialize_records(
    records: Records[PlayerSeason] | Records[Performance],
    keys: tuple[str, ...],
    direction: Direction,
) -> Columns:
    def format_causes(causes: tuple[Cause, ...]) -> list[str]:
        return [scan_messages.format_cause(cause, direction) for cause in causes]

    columns = records.to_dict()
    columns["causes"] = list(map(format_causes, columns["causes"]))
    return {key: columns[key] for key in keys + _TEST_KEYS}


def _build_blocks(scan: Scan, top: int | None) -> list[Block]:
    blocks: list[Block] = [
        StyledText(scan_messages.format_headline(scan), "bold"),
        scan_messages.format_flag_summary(scan),
    ]
    for title, table in build_ranked_tables(scan, top):
        blocks += ["", StyledText(title, "bold"), table]
    for sentence in format_flags(scan, top or DEFAULT_TOP):
        blocks += ["", sentence]
    return blocks
