"""Forecasts of real Swisses from earlier events alone, against what happened."""

import numpy as np
from calibration.tables import print_header, print_row

from streaks.analysis.field.field_input import build_field_input
from streaks.analysis.forecast.event_games import build_forecast_input
from streaks.analysis.forecast.formats import infer_format
from streaks.analysis.forecast.simulation_input import build_simulation
from streaks.analysis.forecast.tournament_odds import ForecastSettings, forecast_event

EVENT_COUNT = 36
TOP_SCORES = 11, 10.5, 10, 9.5
PLAIN_ELO_DRAW = 0.09


def list_last_events(season):
    for event in build_field_input(season).events[-EVENT_COUNT:]:
        source = build_forecast_input(season, event.name, None)
        yield source, infer_format(source, None, None, None, is_replay=True)


def compute_final_scores(games):
    points = np.column_stack([games.outcome, 2 - games.outcome]) / 2
    return np.bincount(games.players.ravel(), points.ravel())


def print_forecast_study(season, iterations):
    """Those who tie for first share the win, in the forecast and in fact."""
    rows, actual_counts = {"Field model": [], "Plain Elo": []}, np.zeros(len(TOP_SCORES), int)
    for seed, (source, event_format) in enumerate(list_last_events(season)):
        scores = compute_final_scores(source.games)
        winners = [source.games.names[player] for player in np.flatnonzero(scores == scores.max())]
        actual_counts += [np.count_nonzero(scores == score) for score in TOP_SCORES]
        for name, draw in ("Field model", None), ("Plain Elo", PLAIN_ELO_DRAW):
            result = forecast_event(
                source, event_format, 0, ForecastSettings(seed, iterations, "coin", draw)
            )
            p_win, favorite = {row.player: row.p_win for row in result.players}, result.players[0]
            # A winner whom no iteration produced counts as half of one.
            log_loss = -np.mean(
                [np.log(p_win.get(winner) or 0.5 / iterations) for winner in winners]
            )
            counts = {row.score: row.expected_players for row in result.winning_score}
            share_won = (favorite.player in winners) / len(winners)
            rows[name].append(
                [favorite.p_win, share_won, log_loss, *(counts.get(s, 0) for s in TOP_SCORES)]
            )
    print_header(
        "",
        "Favorite's probability",
        "Share won",
        "Winner's log loss",
        *(f"Scores of {s}" for s in TOP_SCORES),
    )
    for name, values in rows.items():
        (predicted, won, log_loss), counts = np.mean(values, axis=0)[:3], np.sum(values, axis=0)[3:]
        error = np.std(np.subtract(*np.transpose(values)[:2]), ddof=1) / np.sqrt(len(values))
        print_row(
            name,
            f"{predicted:.1%}",
            f"{won:.1%} ± {error:.1%}",
            f"{log_loss:.2f}",
            *(f"{n:.1f}" for n in counts),
        )
    print_row("Actual", "", "", "", *actual_counts)


def print_pairing_study(season):
    """Compare mean rating differences among the players who entered in round 1."""
    rng, actual, simulated = np.random.default_rng(0), [], []
    for source, event_format in list_last_events(season):
        known, *_, swiss, model, strengths, _ = build_simulation(source, event_format, 0, None)
        weights = np.exp(rng.normal(*strengths, (10, len(known.names))))
        opponents = swiss.simulate_games(model, weights, rng).opponents
        differences = np.where(opponents >= 0, abs(model.rating[opponents] - model.rating), np.nan)
        simulated.append(np.nanmean(differences, axis=(0, 2)))
        rating_by_name = dict(zip(known.names, model.rating, strict=True))
        ratings = np.array([rating_by_name.get(name, np.nan) for name in source.games.names])
        differences = abs(np.subtract(*ratings[source.games.players.T]))
        rounds = range(1, event_format.rounds + 1)
        actual.append([np.nanmean(differences[source.games.round_number == n]) for n in rounds])
    print_header("Round", *rounds)
    for name, values in ("Actual", actual), ("Simulated", simulated):
        print_row(name, *(f"{value:.0f}" for value in np.mean(values, axis=0)))
