"""The games of many players, with an index from each player to that player's games."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from streaks.core.arrays import Int8Array, Int32Array, IntArray
from streaks.core.options import Site
from streaks.core.text import normalize_player_name
from streaks.data.categorical import find_indices
from streaks.data.game_table import GameTable
from streaks.data.history import History


@dataclass(frozen=True, eq=False)
class Field:
    """A field is read from files and never stored.

    `player_ids` has shape (games, 2) and indexes `names`. The index is in CSR form: player `p`
    has the games `game_rows[offsets[p]:offsets[p + 1]]`, in table order, with `game_colors`.
    """

    site: Site
    table: GameTable
    names: Sequence[str]
    player_ids: Int32Array
    offsets: IntArray
    game_rows: IntArray
    game_colors: Int8Array

    @staticmethod
    def from_table(site: Site, table: GameTable) -> "Field":
        """Spellings that differ only in letter case or spacing are one player."""
        players = table.players.drop_unused_categories()
        keys = players.map(normalize_player_name)
        sides = keys.codes.ravel()
        first_sides = find_indices(sides, np.arange(len(keys.categories)))
        names = [players.categories[code] for code in players.codes.ravel()[first_sides].tolist()]
        game_rows, game_colors = np.divmod(np.argsort(sides, kind="stable"), 2)
        offsets = np.append(0, np.cumsum(np.bincount(sides)))
        return Field(
            site, table, names, keys.codes, offsets, game_rows, game_colors.astype(np.int8)
        )

    def get_history(self, player_id: int) -> History:
        span = slice(*self.offsets[player_id : player_id + 2])
        table = self.table[self.game_rows[span]]
        return History.from_table(self.site, self.names[player_id], table, self.game_colors[span])
