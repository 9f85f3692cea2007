"""Sentences that name a history's gaps, by kind."""

from collections.abc import Iterator, Sequence

from streaks.core.text import format_count
from streaks.data.gaps import Gap, GapKind

_MAX_LISTED_GAP_COUNT = 10
_MAX_LISTED_POSITION_COUNT = 5


def format_gaps(gaps: Sequence[Gap]) -> Iterator[str]:
    """Yield a sentence for each gap, or a summary where a kind has many."""
    gaps_by_kind = {kind: [gap for gap in gaps if gap.kind is kind] for kind in GapKind}
    for kind in GapKind.SKIPPED, GapKind.MISSING:
        for gap in gaps_by_kind[kind][:_MAX_LISTED_GAP_COUNT]:
            yield f"Missing {_format_position(gap)}: {gap.reason}. No streak crosses there."
        if unlisted_gaps := gaps_by_kind[kind][_MAX_LISTED_GAP_COUNT:]:
            yield f"Games are missing in {format_count(len(unlisted_gaps), 'more place')}."
    if gaps_by_kind[GapKind.SKIPPED]:
        yield "This is a part of a career. Fetch it without --since to get the skipped games."
    for gap in gaps_by_kind[GapKind.SHORTFALL]:
        yield f"Missing at unknown places: {gap.reason}. A missing game can join two streaks."
    if order_gaps := gaps_by_kind[GapKind.ORDER]:
        positions = ", ".join(
            str(gap.after_game) for gap in order_gaps[:_MAX_LISTED_POSITION_COUNT]
        )
        ellipsis = ", …" if len(order_gaps) > _MAX_LISTED_POSITION_COUNT else ""
        yield (
            f"The order of events is unknown in {format_count(len(order_gaps), 'place')} (after "
            f"game {positions}{ellipsis}). No streak crosses there. If the file's order is right, "
            "import it with --order file."
        )


def _format_position(gap: Gap) -> str:
    return f"after game {gap.after_game:,}" if gap.after_game else "before the first game"
