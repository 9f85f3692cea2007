"""False alarms among the regulars of a season of Swiss events."""

import numpy as np
from calibration.tables import format_rates, print_header, print_row

import streaks
from streaks.data.field import Field
from streaks.data.game_table import UNKNOWN, GameTable
from streaks.ingest.deduplication import combine_duplicates, group_duplicates
from streaks.readers.batch import ReadOptions
from streaks.readers.sources import read_game_files

MIN_GAME_COUNT = 300


def load_regulars(data_directory):
    """Return the history of each Titled Tuesday player with MIN_GAME_COUNT games or more."""
    files = read_game_files(data_directory / "titled-tuesday/season.csv.xz", ReadOptions())
    table = GameTable.concatenate([batch.table for file in files for batch in file.batches])
    table = table[table.outcome != UNKNOWN]
    table, _ = combine_duplicates(table, group_duplicates(table, np.zeros(len(table), np.int64)))
    field = Field.from_table("chess.com", table)
    player_ids = np.flatnonzero(np.diff(field.offsets) >= MIN_GAME_COUNT)
    return [field.get_history(player_id) for player_id in player_ids]


def print_regular_study(histories):
    print_header("Titled Tuesday regulars", "Over", "Under")
    rates = [
        format_rates(
            [streaks.check(history, direction=d, seed=1).p_overall for history in histories]
        )
        for d in ("over", "under")
    ]
    print_row(len(histories), *rates)
