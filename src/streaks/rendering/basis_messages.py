"""Sentences about a result's `Basis`: its settings, exclusions and gaps."""

from __future__ import annotations

import dataclasses
import shlex
from typing import TYPE_CHECKING

from streaks.core.options import Selection
from streaks.core.text import format_count, sanitize_text
from streaks.data.site_rules import SITE_RULES
from streaks.rendering.formatting import format_date_range, truncate_text
from streaks.rendering.gap_messages import format_gaps

if TYPE_CHECKING:
    from streaks.analysis.player.basis import Basis

_EXCLUSION_PHRASES = {
    "unplayed": "byes or forfeits",
    "variant": "variant or odds",
    "unrated": "unrated",
    "daily": "daily or correspondence",
    "exhibition": "in simultaneous exhibitions",
    "tournament": "in tournaments",
    "time_class": "of other time classes",
    "time_control": "of other time controls",
    "event": "of other events",
    "opponent": "against other opponents",
    "opponent_rating": "against lower-rated or unrated opponents",
    "date": "outside the dates",
}


def format_scope(basis: Basis) -> str:
    """Name the games that were searched."""
    if basis.selection.is_window:
        return f"the {format_count(basis.games, 'selected game')}"
    return "these games"


def format_search_warnings(basis: Basis) -> list[str]:
    """Return the warnings that accompany the probability of a streak in the searched games."""
    warnings = []
    if basis.without_ratings == basis.games:
        warnings.append(
            "No game has both ratings, so these chances rest on the player's own results alone, "
            "and cannot show whether a streak is surprising."
        )
    if basis.selection.is_window:
        warnings.append(
            f"Only {format_scope(basis)} {'was' if basis.games == 1 else 'were'} searched, and "
            "games picked after the fact overstate surprise: streaks check allows for that."
        )
    return warnings


def build_notes(basis: Basis, *method: str) -> list[str]:
    """Return the footer of a result: its settings, its `method` if any, and its caveats."""
    return [format_settings(basis), *method, *format_caveats(basis)]


def format_settings(basis: Basis) -> str:
    """Return one line with the player, the dates, the game count, the model and the options."""
    game_count = format_count(basis.games, "game")
    if basis.model is None or basis.site is None:
        return f"{basis.player} · {game_count} · chances as given"
    parts = [
        f"{basis.player} ({SITE_RULES[basis.site].display_name})",
        format_date_range(basis.first, basis.last),
        game_count,
        f"{basis.model.name} model",
        shlex.join(_build_parameter_flags(basis) + _build_selection_flags(basis.selection)),
    ]
    return " · ".join(filter(None, parts))


def format_caveats(basis: Basis) -> list[str]:
    """Return a sentence for each kind of excluded, missing or assumed data."""
    if basis.model is None:
        return []
    reasons = ", ".join(
        f"{game_count:,} {_EXCLUSION_PHRASES[reason]}"
        for reason, game_count in basis.left_out.items()
    )
    total = format_count(sum(basis.left_out.values()), "game")
    lines = [f"Left out: {total} ({reasons})." if reasons else "No games were left out."]
    if basis.rated_unknown:
        game_count = format_count(basis.rated_unknown, "game")
        lines.append(f"Rated status is unknown for {game_count}, counted as rated.")
    if basis.without_ratings:
        game_count = format_count(basis.without_ratings, "game")
        lines.append(f"Ratings are missing in {game_count}, given typical chances.")
    if basis.time_class_assumed:
        game_count = format_count(basis.time_class_assumed, "game")
        lines.append(
            f"The time class is only assumed for {game_count}. "
            "To set it, import them again with --time-class."
        )
    if not basis.has_converged:
        lines.append("The model's fit did not converge, so the chances are unreliable.")
    lines += format_gaps(basis.gaps)
    if basis.site and not SITE_RULES[basis.site].is_online:
        lines.append(
            "Over-the-board files are often selections of a career: missing games can join streaks."
        )
    return lines


def format_chart_footnote(basis: Basis, method: str = "") -> str:
    """Return the settings, then `method` with the counts of left-out games and of gaps."""
    settings = format_settings(dataclasses.replace(basis, player=truncate_text(basis.player)))
    sentences = [method, *format_caveats(basis)[:1]]
    if basis.gaps:
        sentences.append(f"No streak crosses {format_count(len(basis.gaps), 'gap')} in the games.")
    return f"{settings}\n{' '.join(filter(None, sentences))}"


def format_command(name: str, basis: Basis, *extra_args: str) -> str:
    """Return the command line that reproduces the selection and model of `basis`."""
    args = ["streaks", name, f"{basis.site}:{basis.player}"]
    args += _build_selection_flags(basis.selection)
    if basis.model and basis.model.name != "fitted":
        args += ["--model", basis.model.name]
    return shlex.join([*args, *_build_parameter_flags(basis), *extra_args])


def _build_parameter_flags(basis: Basis) -> list[str]:
    parameters = basis.model.parameters if basis.model else {}
    flags = {"--" + name.replace("_", "-"): str(value) for name, value in parameters.items()}
    return [arg for pair in flags.items() for arg in pair]


def _build_selection_flags(selection: Selection) -> list[str]:
    args = [arg for name in selection.time_classes for arg in ("--time-class", name)]
    for flag, value in (
        ("--time-control", selection.time_control),
        ("--since", selection.since),
        ("--until", selection.until),
        ("--event", selection.event),
        ("--opponent", selection.opponent),
        ("--min-opponent-rating", selection.min_opponent_rating),
    ):
        args += [flag, sanitize_text(str(value))] if value else []
    args += ["--all-games"] if selection.all_games else []
    args += ["--no-tournaments"] if selection.no_tournaments else []
    return args
