"""One sweep of expectation propagation (Minka, 2001) over a field's games.

Each game is approximated by one Gaussian site for each side's strength. Gaussians are held in
natural parameters: the last axis is (precision, precision * mean).
"""

from streaks.core.arrays import FloatArray, Int8Array, Int32Array
from streaks.core.outcome import Outcome
from streaks.engines.compilation import Kernel, mark_inlined
from streaks.engines.tournaments.outcomes import compute_attenuation, compute_logistic

_LOSS, _WIN = int(Outcome.LOSS), int(Outcome.WIN)
_MIN_DRAW_PROBABILITY = 1e-15
_MIN_VARIANCE_RATIO = 0.1  # of the posterior to the cavity; keeps a site's precision finite


@mark_inlined
def _differentiate_likelihood(
    advantage: float, margin: float, variance: float, outcome: int
) -> tuple[float, float, float, float]:
    """Return the log likelihood's gradient and curvature by `advantage`, then by log `margin`."""
    attenuation = compute_attenuation(variance)
    threshold = attenuation * margin
    win = compute_logistic(attenuation * advantage - threshold)
    loss = compute_logistic(-attenuation * advantage - threshold)
    win_slope, loss_slope = win * (1 - win), loss * (1 - loss)
    draw_derivative = (win_slope + loss_slope) / max(1 - win - loss, _MIN_DRAW_PROBABILITY)
    if outcome == _WIN:
        gradient, curvature, margin_gradient = 1 - win, win_slope, win - 1
    elif outcome == _LOSS:
        gradient, curvature, margin_gradient = loss - 1, loss_slope, loss - 1
    else:
        gradient, curvature, margin_gradient = loss - win, win_slope + loss_slope, draw_derivative
    margin_information = win_slope * (1 - win + draw_derivative) + loss_slope * (
        1 - loss + draw_derivative
    )
    return (
        attenuation * gradient,
        attenuation**2 * curvature,
        threshold * margin_gradient,
        threshold**2 * margin_information,
    )


@mark_inlined
def _get_cavity(
    posterior: FloatArray, sites: FloatArray, entry: int, game: int, color: int
) -> tuple[float, float]:
    """Return the mean and variance of `entry`'s strength without `game`."""
    variance = 1 / (posterior[entry, 0] - sites[game, color, 0])
    return (posterior[entry, 1] - sites[game, color, 1]) * variance, variance


@mark_inlined
def _replace_site(
    posterior: FloatArray,
    sites: FloatArray,
    index: tuple[int, int, int],
    cavity: tuple[float, float],
    gradient: float,
    curvature: float,
) -> None:
    (entry, game, color), (mean, variance) = index, cavity
    scale = 1 / max(1 - variance * curvature, _MIN_VARIANCE_RATIO)
    precision, weighted_mean = scale * curvature, scale * (gradient + mean * curvature)
    posterior[entry, 0] += precision - sites[game, color, 0]
    posterior[entry, 1] += weighted_mean - sites[game, color, 1]
    sites[game, color, 0], sites[game, color, 1] = precision, weighted_mean


@Kernel
def update_sites(
    entry_ids: Int32Array,
    outcome: Int8Array,
    margin: FloatArray,
    color_advantage: float,
    posterior: FloatArray,
    sites: FloatArray,
    margin_derivatives: FloatArray,
) -> tuple[float, float]:
    """Update `sites` (games, 2, 2) and `posterior` (entries, 2) in place, one game at a time.

    `entry_ids` is (games, 2). Write each game's gradient and Fisher information by log `margin` to
    `margin_derivatives` (2, games). Return the gradient and curvature by `color_advantage`.
    """
    total_gradient = total_curvature = 0.0
    for game in range(len(outcome)):
        white, black = entry_ids[game, 0], entry_ids[game, 1]
        white_cavity = _get_cavity(posterior, sites, white, game, 0)
        black_cavity = _get_cavity(posterior, sites, black, game, 1)
        gradient, curvature, margin_gradient, margin_information = _differentiate_likelihood(
            white_cavity[0] - black_cavity[0] + color_advantage,
            margin[game],
            white_cavity[1] + black_cavity[1],
            outcome[game],
        )
        _replace_site(posterior, sites, (white, game, 0), white_cavity, gradient, curvature)
        _replace_site(posterior, sites, (black, game, 1), black_cavity, -gradient, curvature)
        margin_derivatives[0, game] = margin_gradient
        margin_derivatives[1, game] = margin_information
        total_gradient += gradient
        total_curvature += curvature
    return total_gradient, total_curvature
