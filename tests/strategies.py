"""Hypothesis strategies for short histories, with frequent certain outcomes and gaps."""

import numpy as np
from hypothesis import strategies as st

from streaks.engines.kinds import OutcomeProbabilities

KINDS = ["win", "unbeaten", "loss", "one-draw"]

_PROBABILITIES = st.sampled_from([0.0, 1.0, 0.5]) | st.floats(0.01, 0.99)


@st.composite
def generate_probabilities(draw, max_game_count=7):
    game = st.tuples(_PROBABILITIES, _PROBABILITIES, st.integers(0, 7))
    games = draw(st.lists(game, min_size=1, max_size=max_game_count))
    win, conditional_draw, gap_code = np.array(games).T
    return OutcomeProbabilities.from_win_draw(win, (1 - win) * conditional_draw, gap_code == 7)
