"""Save a player's last simulation in the store, for `plot`. Each stored key is written out."""

import hashlib
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from streaks.analysis.player.analysis_input import AnalysisInput
from streaks.analysis.player.lengths import Lengths, SimulationSettings
from streaks.core.errors import StoreError
from streaks.core.options import Kind, Selection
from streaks.core.progress import logger
from streaks.engines.length_statistics import LengthStatistics
from streaks.models.classic import Classic
from streaks.models.player_model import Fitted
from streaks.models.protocol import Model
from streaks.storage.database import open_store

_METADATA_KEY = "simulation"
_FINGERPRINT_DECIMALS = 9


@dataclass(frozen=True)
class SavedSimulation:
    """The arguments of a simulation, its result, and a fingerprint of its games."""

    selection: Selection
    model: Model
    kind: Kind
    requested_lengths: tuple[int, ...]
    settings: SimulationSettings
    statistics: LengthStatistics
    fingerprint: str


def compute_fingerprint(games: AnalysisInput, fixed_pairings: bool) -> str:
    probabilities = games.probabilities
    columns = [
        probabilities.win.round(_FINGERPRINT_DECIMALS),
        probabilities.draw.round(_FINGERPRINT_DECIMALS),
        probabilities.gap_before,
        games.result,
    ]
    if not fixed_pairings and (feedback := games.pairing_feedback).is_dependent.any():
        columns += [feedback.score_slope.round(_FINGERPRINT_DECIMALS), feedback.is_withdrawal]
    return hashlib.sha256(np.array(columns).tobytes()).hexdigest()


def save_simulation(games: AnalysisInput, result: Lengths) -> None:
    """Save `result`. A store that cannot be written logs a warning and raises nothing."""
    basis, columns = games.basis, result.to_dict()
    document = {
        "fingerprint": compute_fingerprint(games, result.fixed_pairings),
        "selection": _serialize_selection(basis.selection),
        "classic": {"max_draw": basis.model.max_draw, "draw_decay": basis.model.draw_decay}
        if isinstance(basis.model, Classic)
        else None,
        "prior": basis.model.prior if isinstance(basis.model, Fitted) else None,
        "kind": result.kind,
        "asked": result.requested_lengths,
        "run": [result.iterations, result.seed, result.live_ratings, result.fixed_pairings],
        **{key: columns[key] for key in ("expected", "p_exactly", "p_at_least", "low", "high")},
    }
    try:
        with open_store() as store, store.transaction():
            key = store.histories.find(f"{basis.site}:{basis.player}")
            store.metadata.set(key, _METADATA_KEY, document)
    except StoreError as error:
        logger.warning("This result is not saved for plot. %s", error)


def load_simulation(player: str | None) -> SavedSimulation | None:
    with open_store() as store:
        document = store.metadata.get(store.histories.find(player), _METADATA_KEY)
    if not document:
        return None
    classic = document["classic"]
    prior = document.get("prior", "generic")  # Release 0.1.0 had no other.
    return SavedSimulation(
        selection=_deserialize_selection(document["selection"]),
        model=Classic(classic["max_draw"], classic["draw_decay"]) if classic else Fitted(prior),
        kind=document["kind"],
        requested_lengths=tuple(document["asked"]),
        settings=SimulationSettings(*document["run"]),
        statistics=LengthStatistics(
            expected=np.array(document["expected"]),
            p_exactly=np.array(document["p_exactly"]),
            p_at_least=np.array(document["p_at_least"]),
            low=np.array(document["low"]),
            high=np.array(document["high"]),
        ),
        fingerprint=document["fingerprint"],
    )


def _serialize_selection(selection: Selection) -> dict[str, Any]:
    return {
        "time_classes": selection.time_classes,
        "time_control": selection.time_control,
        "since": selection.since and selection.since.isoformat(),
        "until": selection.until and selection.until.isoformat(),
        "all_games": selection.all_games,
        "no_tournaments": selection.no_tournaments,
        "event": selection.event,
        "opponent": selection.opponent,
        "min_opponent_rating": selection.min_opponent_rating,
    }


def _deserialize_selection(document: dict[str, Any]) -> Selection:
    return Selection(
        time_classes=document["time_classes"],
        time_control=document["time_control"],
        since=document["since"] and date.fromisoformat(document["since"]),
        until=document["until"] and date.fromisoformat(document["until"]),
        all_games=document["all_games"],
        no_tournaments=document["no_tournaments"],
        event=document.get("event"),
        opponent=document.get("opponent"),
        min_opponent_rating=document.get("min_opponent_rating"),
    )
