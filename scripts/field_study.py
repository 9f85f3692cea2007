"""Measure the false alarms and the power of `scan`, and the accuracy of `forecast`.

Prints the tables in docs/fields.md and docs/forecasts.md. Every study but `generated` needs the
real game files.
"""

import argparse
import os
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from calibration.fields import print_constants, print_generated_study, print_season_study
from calibration.forecasts import print_forecast_study, print_pairing_study

from streaks.ingest.field_files import read_field
from streaks.readers.batch import ReadOptions

STUDIES = "generated", "season", "forecasts", "pairings", "constants"


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", nargs="+", choices=STUDIES, help="by default, all that can run")
    parser.add_argument("--data-directory", type=Path, help="the real game files")
    parser.add_argument("--seasons", type=int, default=20, help="generated, of the largest size")
    parser.add_argument("--iterations", type=int, default=2000, help="of each forecast")
    options = parser.parse_args()
    options.study = options.study or (STUDIES if options.data_directory else ["generated"])
    if set(options.study) != {"generated"} and not options.data_directory:
        parser.error("every study but `generated` needs --data-directory")
    return options


def run_studies(options):
    if "generated" in options.study:
        print_generated_study(options.seasons)
    if not options.data_directory:
        return
    season = read_field(options.data_directory / "titled-tuesday/season.csv.xz", ReadOptions())
    if "season" in options.study:
        print_season_study(season)
    if "forecasts" in options.study:
        print_forecast_study(season, options.iterations)
    if "pairings" in options.study:
        print_pairing_study(season)
    if "constants" in options.study:
        print_constants(season, read_field(options.data_directory / "otb/careers", ReadOptions()))


if __name__ == "__main__":
    run_studies(parse_options())
