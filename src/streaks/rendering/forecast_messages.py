"""The sentences of `forecast`, which the terminal and the chart share."""

from collections.abc import Iterator

from streaks.analysis.forecast.tournament_odds import Forecast
from streaks.core.text import format_count

_CRITERIA = {
    "swiss": "Buchholz cut 1, Buchholz, Sonneborn-Berger",
    "round-robin": "Sonneborn-Berger, wins",
}


def format_forecast_settings(result: Forecast) -> str:
    length = format_count(result.rounds, "round")
    if result.system != "swiss":
        length += f", {format_count(result.games, 'game')} a pairing"
    criteria = _CRITERIA.get(result.system)
    ties = {
        "coin": "coin",
        "standard": criteria or "play-off",
        "playoff": f"play-off for first, else {criteria}" if criteria else "play-off",
    }
    system = result.system.replace("-", " ").capitalize()
    parts = [
        f"{system} of {format_count(len(result.players), 'player')}, {length}",
        f"ties by {ties[result.tiebreak]}",
        f"{format_count(result.iterations, 'iteration')}, seed {result.seed}",
    ]
    return " · ".join(parts)


def format_forecast_model(result: Forecast) -> str:
    if not (model := result.model):
        return f"Each game: Elo's expected score, {result.draw:.1%} draws, no color advantage."
    evidence = [format_count(result.earlier_event_count, "earlier event")] * bool(
        result.earlier_event_count
    )
    evidence += ["the games so far"] * bool(result.after_round)
    sentence = (
        f"Model: the constants of {model.constants_source}{', updated by ' * bool(evidence)}"
        f"{' and '.join(evidence)}. White's advantage is {model.color_advantage:.0f} points."
    )
    return sentence + " The fit did not converge." * (not model.converged)


def format_stage(result: Forecast) -> str:
    if result.progress.is_round_in_play:
        return f"during round {result.after_round + 1}"
    return f"after round {result.after_round}" if result.after_round else "before play"


def format_progress(result: Forecast) -> Iterator[str]:
    """Yield what was assumed about the state of the event."""
    progress = result.progress
    if progress.is_round_in_play:
        yield f"Round {result.after_round + 1} is unfinished, so its other games are simulated."
    if progress.withdrawn_count:
        player_count = format_count(progress.withdrawn_count, "player")
        yield f"Taken as withdrawn, for missing the last round: {player_count}."
    if progress.ignored_game_count:
        game_count = format_count(progress.ignored_game_count, "game")
        yield f"Ignored as play-offs: {game_count} beyond the {result.games} of each pairing."
    if progress.is_finished and result.system == "round-robin":
        yield f"No games remain. If the players meet once more, pass --games {result.games + 1}."
    if progress.may_lack_byes:
        yield "Players with a bye have no games yet. To include any, add a table of all players."
