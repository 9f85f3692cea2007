"""Resolve a claim about a run of games to a span of the selected games."""

import shlex

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.score_search import Score, ScoreMatch, find_score_matches, parse_score
from streaks.core.errors import InputError
from streaks.core.progress import logger
from streaks.data.gaps import GapKind
from streaks.data.site_rules import parse_game_url

_MAX_ROW_NUMBER_DIGITS = 9
_MAX_LISTED_MATCH_COUNT = 20


def resolve_claim(
    games: AnalysisInput, first: str | int | None, last: str | int | None, score: str | None = None
) -> slice | None:
    """Return the span from game `first` to `last`, or with `score`, or None without a claim."""
    if score is not None:
        if first is not None or last is not None:
            raise InputError("Pass either `score`, or `first` and `last`.")
        return _resolve_score(games, parse_score(score))
    if first is None and last is None:
        return None
    if first is None or last is None:
        raise InputError("A stretch needs both `first` and `last`.")
    start, end = _find_game(games, str(first).strip()), _find_game(games, str(last).strip())
    if start > end:
        raise InputError(f"Game {first} comes after game {last}. Swap `first` and `last`.")
    for gap in games.basis.gaps:
        # A score holds in any order, and the verdict says that the order is uncertain.
        if start < gap.after_game <= end and gap.kind is not GapKind.ORDER:
            raise InputError(
                f"Games are missing inside this stretch: {gap.reason}. Fetch or import them first."
            )
    return slice(start, end + 1)


def cite_game(games: AnalysisInput, index: int) -> str:
    """Return a reference to a selected game that holds under any selection."""
    row = games.index[index]
    game_id: str = games.history.table.id[row].decode()
    # A short numeric id would be read as a row number.
    return games.history.get_url(row) or (str(index + 1) if game_id.isdecimal() else game_id)


def _resolve_score(games: AnalysisInput, score: Score) -> slice:
    """Accept the only match, or the only one that is not a part of a longer run."""
    matches, player = find_score_matches(games, score), games.basis.player
    if not matches:
        raise InputError(
            f"{player} has no stretch of {score} in these {len(games.index):,} games. Widen the "
            "selection, set `all_games`, or list the real streaks with streaks runs."
        )
    candidates = [match for match in matches if match.is_maximal] or matches
    if len(candidates) > 1:
        raise InputError(
            f"{player} has {len(matches):,} stretches of {score}. Choose one with `since` and "
            f"`until`, or with `first` and `last`:\n{_list_matches(games, matches)}"
        )
    if other_matches := [match for match in matches if match is not candidates[0]]:
        logger.warning(
            "One stretch of %s is complete in itself, and is tested. Each other one is a part of "
            "a longer run:\n%s",
            score,
            _list_matches(games, other_matches),
        )
    return candidates[0].span


def _list_matches(games: AnalysisInput, matches: list[ScoreMatch]) -> str:
    lines = []
    for span, _ in matches[:_MAX_LISTED_MATCH_COUNT]:
        table, row = games.history.table, games.index[span.start]
        label = table.format_end_time(row).partition("T")[0] or "undated"
        if table.is_tournament[row] and (event := table.event.get_value(row).name):
            label += f" ({event})"
        first, last = (
            shlex.quote(cite_game(games, index)) for index in (span.start, span.stop - 1)
        )
        lines.append(f"{label}: `first` {first} `last` {last}")
    if len(matches) > len(lines):
        lines.append(f"streaks runs lists the other {len(matches) - len(lines):,}.")
    return "\n".join(lines)


def _find_game(games: AnalysisInput, reference: str) -> int:
    """Return the index of a game that is named by its row number, its address or its id."""
    game_count = len(games.index)
    is_number = reference.isdecimal() and len(reference) <= _MAX_ROW_NUMBER_DIGITS
    if is_number and 1 <= int(reference) <= game_count:
        return int(reference) - 1
    address = parse_game_url(reference)
    ids = [address[1]] if address else [reference, f"live/{reference}", f"daily/{reference}"]
    is_match = np.isin(games.history.table.id, [text.encode(errors="replace") for text in ids])
    if len(indices := np.flatnonzero(is_match[games.index])):
        return int(indices[0])
    if is_match.any():
        raise InputError(
            f"Game {reference} is left out of this selection. Widen it, or set `all_games`."
        )
    raise InputError(
        f"{games.basis.player} has no game {reference}. Pass a game's address or id, or its "
        f"number from 1 to {game_count:,} in streaks export."
    )
