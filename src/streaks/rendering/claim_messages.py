"""The sentence that says how unlikely a claimed run was. The verdict's headline goes with it."""

from streaks.analysis.player.verdict import Assessment
from streaks.core.text import format_count
from streaks.rendering.formatting import format_quoted_probability
from streaks.rendering.run_messages import (
    format_opposition,
    format_period,
    format_score,
    format_tested_score,
)
from streaks.rendering.verdict_headline import is_claim_opposite


def format_claim(verdict: Assessment) -> str | None:
    """Return one sentence that can be quoted as it stands, or None if no run was requested."""
    if not verdict.is_range_requested:
        return None
    run = verdict.streaks[0]
    text = (
        f"{format_period(run)}, {verdict.player} scored {format_score(run)} "
        f"against {format_opposition(run)}"
    )
    if run.p_these_games is None:
        return f"{text}."
    games = "those games"
    if run.tested_games < run.length:
        text += (
            f", including {format_tested_score(run)} in the "
            f"{format_count(run.tested_games, 'game')} with ratings"
        )
        games = "the games with ratings"
    text += f", where the ratings predicted {run.expected_score:.1f} points"
    if is_claim_opposite(verdict):
        return f"{text}."
    return (
        f"{text}: the chance of that score or {'better' if run.direction == 'over' else 'worse'} "
        f"from {games}, taken alone, was {format_quoted_probability(run.p_these_games)}."
    )
