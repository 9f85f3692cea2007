"""Expected against actual win streaks of real players, with and without pairing feedback."""

import numpy as np
from calibration.tables import print_header, print_row

import streaks

MIN_LENGTHS = 3, 5, 8, 12
REGULAR_ITERATIONS, ACCOUNT_ITERATIONS = 2000, 100_000
ACCOUNT_PATHS = (
    "hikaru/api",
    "chesscom/amateur-a.pgn.xz",
    "lichess/amateur-b.ndjson.xz",
    "lichess/amateur-c.json.xz",
)


def count_tails(counts):
    return np.array([counts[length - 1 :].sum() for length in MIN_LENGTHS])


def count_streaks(history):
    """Return the actual, fixed, default and sequential counts, for each of MIN_LENGTHS."""
    default = streaks.simulate(history, iterations=REGULAR_ITERATIONS, seed=1)
    sequential = {count.length: count.fitted for count in streaks.calibrate(history).streak_counts}
    return [
        count_tails(default.actual),
        count_tails(streaks.exact(history).expected),
        count_tails(default.expected),
        [sequential.get(length, 0) for length in MIN_LENGTHS],
    ]


def print_pairing_study(regulars, data_directory):
    actual, *expected = np.sum(list(map(count_streaks, regulars)), axis=0)
    print_header(f"{len(regulars)} regulars: win streaks of at least", *MIN_LENGTHS)
    print_row("Actual", *(f"{count:,.0f}" for count in actual))
    labels = "Fixed pairings", "Pairing feedback", "Sequential expectation"
    for label, counts in zip(labels, expected, strict=True):
        print_row(f"{label}, over actual", *(f"{ratio:.2f}" for ratio in counts / actual))

    print_header("Account", "Games", "Paired by score", "Lengths", "In band", "With fixed pairings")
    for path in ACCOUNT_PATHS:
        player = streaks.import_games(data_directory / path).histories[0].player
        default, fixed = (
            streaks.simulate(player, iterations=ACCOUNT_ITERATIONS, seed=1, fixed_pairings=flag)
            for flag in (False, True)
        )
        sizes = f"{default.games:,}", f"{default.paired_by_score:,}", default.longest
        print_row(player, *sizes, count_in_band(default), count_in_band(fixed))


def count_in_band(result):
    """Count the lengths, up to the longest actual one, whose count is in its 95% range."""
    is_inside = (result.low <= result.actual) & (result.actual <= result.high)
    return is_inside[: result.longest].sum()
