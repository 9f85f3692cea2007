"""Estimate the over-the-board priors by maximizing the sequential likelihood of real careers."""

import numpy as np
from calibration.tables import print_header, print_row

from streaks.api.inputs import load_analysis_input
from streaks.core.options import Selection
from streaks.models import priors
from streaks.models.sequential import Allowance, build_game_context, predict_group, split_groups

# Each parameter is a field of CoefficientPrior or VariationPrior, and an optional key within it.
PARAMETERS = [
    *(
        (field, key)
        for field in ("rating_difference", "color", "margin_intercept", "lag_coefficient")
        for key in ("mean", "sd")
    ),
    ("intercept", "sd"),
    ("margin_rating_difference", "sd"),
    ("margin_level_slope", None),
    ("margin_mismatch_slope", None),
    ("margin_by_time_class", "rapid"),
    ("margin_by_time_class", "blitz"),
    ("drift_sd", None),
    ("drift_sd_per_deficit", None),
    ("margin_drift_sd", None),
    ("margin_session_sd", None),
]
STEP_COUNT, RELATIVE_PERTURBATION = 2, 1e-3
DAMPING = 3  # the precision of each relative change, which keeps weak parameters in place


def get_parameter(populations, field, key):
    value = next(getattr(prior, field) for prior in populations if field in prior._fields)
    return value if key is None else value[key] if isinstance(value, dict) else getattr(value, key)


def scale_parameters(populations, factors):
    def scale(prior, field, key, factor):
        if field not in prior._fields:
            return prior
        value, scaled = getattr(prior, field), factor * get_parameter([prior], field, key)
        if key is not None:
            is_mapping = isinstance(value, dict)
            scaled = value | {key: scaled} if is_mapping else value._replace(**{key: scaled})
        return prior._replace(**{field: scaled})

    for parameter, factor in zip(PARAMETERS, factors, strict=True):
        populations = [scale(prior, *parameter, factor) for prior in populations]
    return populations


def list_groups(history):
    games = load_analysis_input(history, Selection(), "classic")
    features = games.prediction.features[games.index]
    opponent_ids = history.opponent.codes[games.index]
    context = build_game_context(features, games.session_ids, opponent_ids, "over")
    return [
        (features[rows], context.select_rows(rows), games.outcome[rows])
        for rows in split_groups(features)
    ]


def print_prior_estimates(histories):
    """Take damped BHHH steps from the priors in use, and print both values of each parameter."""
    groups = [group for history in histories for group in list_groups(history)]
    outcome = np.concatenate([group[-1] for group in groups])

    def compute_log_likelihoods(populations):
        matrices = [predict_group(*group, *populations, Allowance)[0] for group in groups]
        return np.log(np.concatenate(matrices)[np.arange(len(outcome)), outcome])

    current = estimates = [priors.OVER_THE_BOARD_PRIOR, priors.OVER_THE_BOARD_VARIATION]
    identity = np.eye(len(PARAMETERS))
    for _ in range(STEP_COUNT):
        perturbed = [scale_parameters(estimates, 1 + RELATIVE_PERTURBATION * e) for e in identity]
        scores = list(map(compute_log_likelihoods, perturbed)) - compute_log_likelihoods(estimates)
        scores /= RELATIVE_PERTURBATION
        step = np.linalg.solve(scores @ scores.T + DAMPING * identity, scores.sum(axis=1))
        estimates = scale_parameters(estimates, np.exp(step))
    print_header("Parameter", "In use", "Estimated")
    for parameter in PARAMETERS:
        values = (f"{get_parameter(source, *parameter):.2f}" for source in (current, estimates))
        print_row(" ".join(filter(None, parameter)), *values)
    losses = (f"{-compute_log_likelihoods(source).mean():.4f}" for source in (current, estimates))
    print_row("log loss", *losses)
