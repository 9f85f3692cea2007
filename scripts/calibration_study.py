"""Measure how often `check` flags honest players, and how often it finds planted results.

Prints the tables in docs/method.md. Every study but `generated` needs the real game files.
"""

import argparse
import os
import tempfile
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from calibration.generated_careers import print_generated_study
from calibration.pairing import print_pairing_study
from calibration.prior_estimation import print_prior_estimates
from calibration.real_careers import import_career_halves, print_career_study, print_slump_study
from calibration.regulars import load_regulars, print_regular_study
from calibration.windows import print_window_study

STUDIES = "generated", "careers", "priors", "slumps", "regulars", "pairing", "windows"


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--study", nargs="+", choices=STUDIES, help="by default, all that can run")
    parser.add_argument("--data-directory", type=Path, help="the real game files")
    parser.add_argument("--games", type=int, nargs="+", default=[100, 1000, 30_000])
    parser.add_argument(
        "--careers", type=int, nargs="+", default=[1000, 500, 100], help="for each of --games"
    )
    parser.add_argument("--trials", type=int, default=3, help="planted runs in each real career")
    options = parser.parse_args()
    options.study = options.study or (STUDIES if options.data_directory else ["generated"])
    if set(options.study) != {"generated"} and not options.data_directory:
        parser.error("every study but `generated` needs --data-directory")
    if len(options.careers) != len(options.games):
        parser.error("--careers needs one count for each of --games")
    return options


def run_studies(options):
    if "generated" in options.study:
        print_generated_study(options.games, options.careers)
    if {"careers", "priors", "windows"} & set(options.study):
        halves = import_career_halves(options.data_directory)
        if "priors" in options.study:
            print_prior_estimates(halves["Development"])
        if "careers" in options.study:
            print_career_study(halves, options.trials)
        if "windows" in options.study:
            print_window_study(halves["Development"] + halves["Held out"], options.data_directory)
    if "slumps" in options.study:
        print_slump_study(options.data_directory)
    if "regulars" in options.study:
        print_regular_study(load_regulars(options.data_directory))
    if "pairing" in options.study:
        print_pairing_study(load_regulars(options.data_directory), options.data_directory)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as store_directory:
        os.environ["STREAKS_HOME"] = store_directory
        run_studies(parse_options())
