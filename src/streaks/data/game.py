"""The record of one game, for code that handles games one at a time."""

from typing import NamedTuple

STANDARD = "standard"
UNPLAYED = "unplayed"  # the termination of a bye, a forfeit or a game that never started


class Game(NamedTuple):
    """A game from the side of `player`, with the ratings as its source recorded them.

    `ended_at` is ISO 8601 in UTC. Where the source has no end time it is the start time, or else as
    much of the date as is known, such as `1971`. `result` is 1, 0.5 or 0. `rated` and `ply_count`
    are None, and texts are empty, where the source does not say.
    """

    id: str
    ended_at: str
    result: float | None
    color: str = "white"
    rating: int | None = None
    opponent: str = "?"
    opponent_rating: int | None = None
    rated: bool | None = None
    variant: str = STANDARD
    time_class: str = "classical"
    time_control: str = ""
    tournament: bool = False
    exhibition: bool = False
    event: str = ""
    place: str = ""
    round: str = ""
    event_id: str = ""
    termination: str = ""
    ply_count: int | None = None
    time_class_assumed: bool = False
    player: str = ""
