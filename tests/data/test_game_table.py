"""Columns, records and the index from players to games agree with plain Python."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from streaks.data.categorical import Categorical, combine_columns
from streaks.data.field import Field
from streaks.data.game import Game
from streaks.data.game_table import COLOR_NAMES, GameTable

NAMES = st.sampled_from(["Ana", "ANA", "Ben", "Cy"])
GAMES = st.lists(
    st.builds(
        Game,
        id=st.text("abc", min_size=1),
        ended_at=st.sampled_from(["", "0001", "1971-05", "1969-12-31", "2020-05-01T10:00:00Z"]),
        result=st.sampled_from([0.0, 0.5, 1.0, None]),
        color=st.sampled_from(COLOR_NAMES),
        rating=st.none() | st.integers(1, 9999),
        opponent_rating=st.none(),
        opponent=NAMES,
        player=NAMES,
        rated=st.none() | st.booleans(),
        ply_count=st.none() | st.integers(0, 999),
    ),
    min_size=1,
    max_size=8,
)


@given(first=GAMES, second=GAMES)
def test_records_survive_conversion_and_concatenation(first, second):
    table = GameTable.concatenate([GameTable.from_games(first), GameTable.from_games(second)])
    color = np.array([COLOR_NAMES.index(game.color) for game in first + second], np.int8)
    assert table.to_games(color) == first + second


@given(games=GAMES)
def test_a_field_gives_each_player_their_side_of_each_game(games):
    field = Field.from_table("otb", GameTable.from_games(games))
    for player_id, name in enumerate(field.names):
        expected = [g.result for g in games if g.player.lower() == name.lower()]
        expected += [
            None if g.result is None else 1 - g.result
            for g in games
            if g.opponent.lower() == name.lower()
        ]
        actual = [game.result for game in field.get_history(player_id).games]
        assert sorted(actual, key=str) == sorted(expected, key=str)


@given(pairs=st.lists(st.tuples(NAMES, st.integers(0, 2)), min_size=1))
def test_combine_columns_equals_a_call_for_each_row(pairs):
    columns = map(Categorical.from_values, zip(*pairs, strict=True))
    assert combine_columns(str.__mul__, *columns).tolist() == [name * n for name, n in pairs]
