import pytest

from streaks import Basis, Fitted, Gap
from streaks.data.gaps import GapKind
from streaks.rendering.basis_messages import format_caveats


def format_text(left_out=(), **fields):
    return " ".join(format_caveats(Basis("A", 99, dict(left_out), "lichess", Fitted(), **fields)))


@pytest.mark.parametrize(
    ("kind", "phrases"),
    [
        (GapKind.SKIPPED, ["Missing after game 5: why", "part of a career"]),
        (GapKind.SHORTFALL, ["Missing at unknown places: why"]),
        (GapKind.MISSING, ["Missing after game 5: why. No streak crosses there."]),
        (GapKind.ORDER, ["unknown in 1 place (after game 5)", "--order file"]),
    ],
)
def test_each_kind_of_gap_is_named(kind, phrases):
    text = format_text(gaps=(Gap(5, "why", kind),))
    assert all(phrase in text for phrase in phrases)


def test_many_gaps_are_summarized_without_hiding_another_kind():
    gaps = [Gap(index, "tie", GapKind.ORDER) for index in range(1, 41)]
    gaps += [Gap(index, "unreadable") for index in range(41, 71)]
    text = format_text(gaps=(*gaps, Gap(99, "7 games", GapKind.SHORTFALL)))
    assert "unknown in 40 places" in text and "20 more places" in text and "7 games" in text
    assert "game 1, 2, 3, 4, 5, …" in text and text.count("unreadable") == 10


def test_unplayed_games_assumed_time_classes_and_nonconvergence_are_named():
    text = format_text({"unplayed": 2}, time_class_assumed=7, has_converged=False)
    assert "2 byes or forfeits" in text and "did not converge" in text
    assert "only assumed for 7 games" in text and "--time-class" in text
