"""The output of `forecast`."""

from streaks.analysis.forecast.tournament_odds import Forecast, PlayerForecast
from streaks.core.columns import Columns
from streaks.core.text import format_count
from streaks.rendering.command_output import (
    Block,
    ColumnTable,
    CommandOutput,
    JsonObject,
    StyledText,
    Table,
)
from streaks.rendering.forecast_messages import (
    format_forecast_model,
    format_forecast_settings,
    format_progress,
    format_stage,
)
from streaks.rendering.formatting import format_sampled_probability
from streaks.rendering.scan_messages import format_unrated_entries

DEFAULT_TOP = 16

_PLAYER_KEYS = ("player", "rating", "score", "expected_score", "p_win", "p_rank")
_PODIUM_SIZE = 3
_MAX_WINNING_SCORE_COUNT = 10


def build_forecast_output(result: Forecast, top: int | None) -> CommandOutput:
    def read_columns(rows: slice) -> Columns:
        columns = result.players[rows].to_dict()
        return {key: columns[key] for key in _PLAYER_KEYS}

    def read_csv_columns(rows: slice) -> Columns:
        columns = dict(read_columns(rows))
        ranks = enumerate(zip(*columns.pop("p_rank"), strict=True), 1)
        return columns | {f"p_rank_{rank}": column for rank, column in ranks}

    players = ColumnTable(len(result.players), read_columns)
    return CommandOutput(
        lambda: _build_blocks(result, top or DEFAULT_TOP),
        lambda: _serialize_settings(result) | {"players": players} | _serialize_scores(result),
        lambda: ColumnTable(len(result.players), read_csv_columns),
        [
            *format_progress(result),
            format_forecast_settings(result),
            format_forecast_model(result),
            *(format_unrated_entries(result.model) if result.model else ()),
        ],
    )


def _build_blocks(result: Forecast, top: int) -> list[Block]:
    def format_share(probability: float) -> str:
        return f"{probability:.1%}" if probability >= 0.001 else "<0.1%"

    has_won = bool(result.players.columns["is_out"][1:].all())

    def format_player(row: PlayerForecast) -> list[str]:
        rating = "" if row.rating is None else f"{row.rating:.0f}"
        podium = sum(row.p_rank[:_PODIUM_SIZE])
        return [
            row.player,
            rating,
            f"{row.score:g}",
            f"{row.expected_score:.1f}",
            "out" if row.is_out else "won" if has_won else format_share(row.p_win),
            "0%" if result.progress.is_finished and not podium else format_share(podium),
        ]

    favorite = result.players[0]
    probability = format_sampled_probability(favorite.p_win, result.iterations)
    headline = (
        f"{favorite.player} is the favorite in {result.event} {format_stage(result)}, "
        f"with a chance of {probability}."
    )
    if has_won:
        # A finished round robin looks like the first half of a double one.
        condition = f", if it has {format_count(result.rounds, 'round')}" * (
            result.system == "round-robin"
        )
        headline = f"{favorite.player} has won {result.event}{condition}."
    header = ["Player", "Rating", "Score", "Expected", "Wins", f"Top {_PODIUM_SIZE}"]
    blocks: list[Block] = [
        StyledText(headline, "bold"),
        "",
        Table(header, list(map(format_player, result.players[:top])), left_aligned_columns=[0]),
    ]
    if (others := result.players[top:]) and not others.columns["is_out"].all():
        share = format_share(float(others.columns["p_win"].sum()))
        blocks.append(f"The other {format_count(len(others), 'player')} together: {share}.")
    if result.progress.is_finished:
        return blocks
    likeliest = sorted(result.winning_score, key=lambda row: -row.probability)
    rows = [
        [f"{row.score:g}", format_sampled_probability(row.probability, result.iterations)]
        for row in sorted(likeliest[:_MAX_WINNING_SCORE_COUNT], reverse=True)
    ]
    return [*blocks, "", Table(["Winning score", "Chance"], rows)]


def _serialize_settings(result: Forecast) -> JsonObject:
    return {
        "event": result.event,
        "system": result.system,
        "rounds": result.rounds,
        "games": result.games,
        "after_round": result.after_round,
        "progress": {
            "is_round_in_play": result.progress.is_round_in_play,
            "is_finished": result.progress.is_finished,
            "withdrawn_count": result.progress.withdrawn_count,
            "ignored_game_count": result.progress.ignored_game_count,
        },
        "earlier_event_count": result.earlier_event_count,
        "tiebreak": result.tiebreak,
        "draw": result.draw,
        "iterations": result.iterations,
        "seed": result.seed,
    }


def _serialize_scores(result: Forecast) -> JsonObject:
    rows = [
        {
            "score": row.score,
            "probability": row.probability,
            "expected_players": row.expected_players,
        }
        for row in result.winning_score
    ]
    return {"winning_score": rows}
