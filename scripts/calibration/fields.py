"""The false alarms and the power of `scan`, and the constants that it stores."""

import dataclasses

import numpy as np
from calibration.tables import print_header, print_row

from streaks.analysis.field.field_input import build_field_input
from streaks.analysis.field.scan import scan_field
from streaks.data.field_source import FieldSource
from streaks.data.timestamps import compute_years
from streaks.models.field.constants import get_field_constants
from streaks.models.field.generated_season import (
    PlantedExcess,
    SeasonSize,
    format_generated_name,
    generate_season,
)
from streaks.models.field.model import fit_field_model

THRESHOLDS = 0.05, 0.01, 0.001
FULL_SIZE = SeasonSize(142, 4000, 385, 11)
# Each size with its number of seasons, as a multiple of the largest's.
SIZES = (SeasonSize(1, 400, 400, 11), 25), (SeasonSize(20, 300, 100, 9), 25), (FULL_SIZE, 1)
PLANTED = {
    "+200 throughout": PlantedExcess(20, 200),
    "+300 throughout": PlantedExcess(20, 300),
    "+400 in a quarter of the events": PlantedExcess(20, 400, share=0.25),
    "30 wins in a row": PlantedExcess(20, win_count=30),
}
PLANTED_COPY_COUNT = 5


def scan_source(source, direction="over"):
    return scan_field(build_field_input(source), direction)


def format_shares(results, name):
    p_values = np.concatenate([getattr(result, name).columns["p_value"] for result in results])
    if not len(p_values):
        return "none tested"
    return " / ".join(f"{np.mean(p_values < threshold):.2%}" for threshold in THRESHOLDS)


def print_scans(label, results):
    flags = np.array([result.test_counts[2:] for result in results])
    print_row(
        label,
        len(results),
        *(format_shares(results, name) for name in ("performances", "players")),
        flags.sum(),
        np.count_nonzero(flags.any(axis=1)),
        sum(not result.converged for result in results),
    )


def print_scan_header():
    tails = "under 0.05 / 0.01 / 0.001"
    print_header(
        "Field",
        "Scans",
        f"Performances {tails}",
        "Players",
        "Flags",
        "Scans with a flag",
        "Not converged",
    )


def print_generated_study(season_count):
    print_scan_header()
    for size, multiple in SIZES:
        tables = (generate_season(size, seed) for seed in range(multiple * season_count))
        results = [scan_source(FieldSource("chess.com", table)) for table in tables]
        print_scans(f"{size.event_count} events of {size.entrant_count}", results)
    observed, expected = np.sum([result.tail_counts for result in results], axis=0).T[1:3]
    print("\nObserved / expected performances in the largest:", (observed / expected).round(2))

    labels, rows = list(PLANTED) * PLANTED_COPY_COUNT, {label: [] for label in PLANTED}
    for seed in range(season_count):
        table = generate_season(FULL_SIZE, 1000 + seed, list(map(PLANTED.get, labels)))
        result = scan_source(FieldSource("chess.com", table))
        for player, label in enumerate(labels):
            rows[label].append(result.select(format_generated_name(player)).players[0])
    print_header("Planted in 20 events", "Players", "Under 0.01", "Flagged")
    for label, players in rows.items():
        print_power(label, players)


def print_planted_runs(season, result, trial_count=10, win_count=30):
    """Turn consecutive games of real players with 15 to 25 events into wins."""
    rng, rows = np.random.default_rng(0), []
    names = [row.player for row in result.players if 15 <= row.events <= 25]
    entries = build_field_input(season).features.entries
    for _ in range(trial_count):
        outcome, chosen = entries.field.table.outcome.copy(), rng.choice(names, 10, replace=False)
        for name in chosen:
            sides = np.flatnonzero(
                entries.field.player_ids.ravel() == entries.field.names.index(name)
            )
            sides = sides[entries.schedule.is_counted[sides // 2]]
            run = sides[rng.integers(len(sides) - win_count + 1) :][:win_count]
            outcome[run // 2] = 2 * (1 - run % 2)
        planted = scan_source(
            FieldSource(season.site, entries.field.table.replace(outcome=outcome))
        )
        rows += [planted.select(name).players[0] for name in chosen]
    print_power("30 real games turned into wins", rows)


def print_power(label, players):
    shares = np.mean([(row.p_value < 0.01, row.flagged) for row in players], axis=0)
    print_row(label, len(players), *(f"{share:.0%}" for share in shares))


def print_season_study(season):
    over, under = scan_source(season), scan_source(season, "under")
    print(f"\n{over}: left out {over.left_out}, log loss {over.log_loss:.4f}")
    print_scan_header()
    print_scans("The season", [over])
    print_scans("The season, under", [under])
    codes = season.table.event.codes
    tables = (season.table[codes == code].drop_unused_categories() for code in np.unique(codes))
    print_scans(
        "Each event alone", [scan_source(FieldSource(season.site, table)) for table in tables]
    )
    print_header("Planted", "Players", "Under 0.01", "Flagged")
    print_planted_runs(season, over)


def print_constants(season, careers):
    """Refit each set of constants, with the stored one as the prior."""
    table = careers.table
    table = table[(compute_years(table.end_time) >= 2000) & (table.ratings > 0).all(axis=1)]
    time_class = table.pool.map(lambda pool: pool.time_class)
    tables = (table[time_class.to_mask(name.__eq__)] for name in ("classical", "rapid", "blitz"))
    for source in season, *(dataclasses.replace(careers, table=table) for table in tables):
        features = build_field_input(source).features
        constants = get_field_constants(features.entries.field)
        model = fit_field_model(features, constants, features.entries.schedule.is_counted)
        print(f"\n{constants.name}: {len(model.rows):,} games, {model.convergence}")
        for name, values in model.coefficients._asdict().items():
            print(f"{name}={values.round(2).tolist()}")
