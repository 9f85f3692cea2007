"""Format probabilities, means and dates. Tables, charts and the report share these."""

from collections.abc import Sequence
from itertools import groupby

KIND_NOUNS: dict[str, str] = {
    "win": "winning streak",
    "unbeaten": "unbeaten streak",
    "loss": "losing streak",
    "one-draw": "one-draw streak",
    "one-draw-loss": "one-draw losing streak",
    "stretch": "stretch",
}
MIN_PROBABILITY = 1e-300  # The exact engine loses relative accuracy below this.
MIN_QUOTED_PROBABILITY = 1e-9
MAX_NAME_LENGTH = 40  # in a chart


def format_probability(probability: float) -> str:
    """
    >>> [format_probability(p) for p in (1, 0.3676, 0.00512, 0.000691858, 2.495e-58, 0)]
    ['over 99.9%', '36.8%', '0.51%', '1 in 1,450', '2.5e-58', 'less than 1e-300']
    """
    if probability > 0.999:
        return "over 99.9%"
    if probability >= 0.001:
        return f"{probability:.1%}" if probability >= 0.01 else f"{probability:.2%}"
    if probability > MIN_QUOTED_PROBABILITY:
        return f"1 in {float(f'{1 / probability:.3g}'):,.0f}"
    return f"less than {MIN_PROBABILITY}" if probability < MIN_PROBABILITY else f"{probability:.2g}"


def format_quoted_probability(probability: float) -> str:
    """Format a probability for a sentence that may be quoted, with no scientific notation.

    >>> format_quoted_probability(0.25), format_quoted_probability(1e-11)
    ('25.0%', 'less than 1 in a billion')
    """
    if probability <= MIN_QUOTED_PROBABILITY:
        return "less than 1 in a billion"
    return format_probability(probability)


def format_sampled_probability(probability: float, iterations: int) -> str:
    """Format a Monte Carlo estimate. 0 and 1 become their 95% bounds, by the rule of three."""
    bound = min(3 / iterations, 0.95)
    if probability == 0:
        return f"less than {format_probability(bound)}"
    if probability == 1 and bound > 0.001:
        return f"over {format_probability(1 - bound)}"
    return format_probability(probability)


def format_mean(mean: float) -> str:
    return f"{mean:,.0f}" if mean >= 100 else f"{mean:.3g}"


def format_date_range(first: str, last: str) -> str:
    """Format two ISO 8601 timestamps, either of which may be partial or empty, as dates."""
    if not first or not last:
        return "dates unknown"
    first_date, last_date = first.partition("T")[0], last.partition("T")[0]
    return first_date if first_date == last_date else f"{first_date} to {last_date}"


def format_points(score: float) -> str:
    """
    >>> format_points(45.5), format_points(1200.0)
    ('45.5', '1200')
    """
    return f"{score:.1f}".removesuffix(".0")


def truncate_text(text: str, max_length: int = MAX_NAME_LENGTH) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def format_rounds(rounds: Sequence[int]) -> str:
    """
    >>> format_rounds([4]), format_rounds([1, 2, 3, 6, 7]), format_rounds([])
    ('round 4', 'rounds 1 to 3, 6, 7', '')
    """
    parts = []
    for _, pairs in groupby(enumerate(rounds), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        parts += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    return f"round{'s' * (len(rounds) > 1)} {', '.join(parts)}" if rounds else ""
