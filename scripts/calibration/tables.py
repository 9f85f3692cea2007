"""Print Markdown tables."""

import numpy as np

LEVELS = 0.05, 0.01


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*headings):
    print()
    print_row(*headings)
    print("|" + "---|" * len(headings))


def format_rates(p_values):
    return " / ".join(f"{np.mean(np.less(p_values, level)):.1%}" for level in LEVELS)


def format_counts(p_values):
    return " / ".join(str(np.less(p_values, level).sum()) for level in LEVELS)
