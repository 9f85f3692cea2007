"""Phrases that describe one run of games."""

from streaks.analysis.player.run import Run
from streaks.core.text import format_count
from streaks.rendering.formatting import KIND_NOUNS, format_date_range, format_points, truncate_text

_MAX_NAMED_OPPONENT_COUNT = 3


def format_score(run: Run) -> str:
    return f"{format_points(run.score)}/{run.length}"


def format_tested_score(run: Run) -> str:
    """Return the score of the run's games with ratings."""
    return f"{format_points(run.tested_score)}/{run.tested_games}"


def format_dated_score(run: Run) -> str:
    return f"{format_score(run)} ({format_date_range(run.start, run.end)})"


def format_title(run: Run) -> str:
    dates = format_date_range(run.start, run.end)
    return f"{KIND_NOUNS[run.kind].capitalize()}: {format_score(run)}, {dates}"


def format_period(run: Run) -> str:
    """Return the run's dates as the opening of a sentence."""
    dates = format_date_range(run.start, run.end)
    if not run.start or not run.end:
        return "At an unknown date"
    if " to " in dates:
        return f"From {dates}"
    return f"On {dates}" if len(dates) == len("YYYY-MM-DD") else f"In {dates}"


def format_opposition(run: Run) -> str:
    """Return the number of opponents, or the only one's name, with their mean rating."""
    opponents, verb = format_count(len(run.opponents), "opponent"), "averaging"
    if len(run.opponents) == 1 and (name := next(iter(run.opponents))) != "?":
        opponents, verb = truncate_text(name), "rated about"
    if run.mean_opponent_rating is None:
        return opponents
    qualifier = " where rated" if run.tested_games < run.length else ""
    return f"{opponents} {verb} {run.mean_opponent_rating}{qualifier}"


def format_circumstances(run: Run) -> str:
    return f"{format_date_range(run.start, run.end)}, against {format_opposition(run)}"


def format_time(timestamp: str) -> str:
    """
    >>> format_time("2023-11-16T19:37:58Z"), format_time("1971"), format_time("")
    ('2023-11-16 19:37 UTC', '1971', 'undated')
    """
    day, _, time = timestamp.partition("T")
    return f"{day} {time[:5]} UTC" if time else day or "undated"


def format_game_citation(timestamp: str, url: str | None, number: int) -> str:
    """Cite a game by its time and address, since its number changes with the selection."""
    return f"{format_time(timestamp)}{f' {url}' if url else ''} (game {number} of this selection)"


def format_opponents(run: Run) -> str:
    named_opponents = list(run.opponents.items())[:_MAX_NAMED_OPPONENT_COUNT]
    names = ", ".join(f"{name} ({game_count:,})" for name, game_count in named_opponents)
    other_count = len(run.opponents) - len(named_opponents)
    text = f"Against {names}{f' and {other_count:,} more' if other_count else ''}."
    if run.mean_opponent_rating is None:
        return text
    qualifier = ", where rated" if run.tested_games < run.length else ""
    return (
        f"{text} Mean rating {run.mean_opponent_rating}, performance {run.performance}{qualifier}."
    )
