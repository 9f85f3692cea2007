"""Ids for games that have no address. Stores hold them, so the hashed fields must not change."""

import hashlib
import operator
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from streaks.core.arrays import BoolArray, BytesArray, Int8Array
from streaks.data.categorical import Categorical, combine_columns, group_rows, mark_changes
from streaks.data.game_table import FINGERPRINT_PREFIX
from streaks.data.timestamps import format_iso_timestamps
from streaks.readers.batch import FileContext
from streaks.readers.pgn.movetext import Movetext
from streaks.readers.tags.columns import TagColumns
from streaks.readers.tags.end_times import Timestamps

_IDENTITY_TAGS = ("board", "fen", "time", "starttime", "endtime")
_HEX_DIGIT_COUNT = 24
_SCORE_TEXTS = ["0.0", "0.5", "1.0", "None"]


def compute_fingerprints(
    tags: TagColumns,
    place: Categorical[str],
    round_label: Categorical[str],
    stated: Timestamps,
    outcome: Int8Array,
    movetext: Movetext,
) -> BytesArray:
    """Hash the tags that tell games apart and the main line, however they are laid out."""
    group, first_rows = group_rows(*stated)
    timestamp_texts = format_iso_timestamps(stated.time[first_rows], stated.precision[first_rows])
    timestamp = Categorical(group.astype(np.int32), timestamp_texts)
    columns = [
        *(tags["event"], place, timestamp, round_label, tags["white"], tags["black"]),
        Categorical(outcome.astype(np.int32) % len(_SCORE_TEXTS), _SCORE_TEXTS),
        combine_columns(lambda *values: "\n".join(values), *(tags[n] for n in _IDENTITY_TAGS)),
    ]
    fields = [
        Categorical(column.codes, [text.casefold().encode() for text in column.categories]).tolist()
        for column in columns
    ]
    headers = map(b"\n".join, zip(*fields, strict=True))
    return _hash_texts(map(operator.add, headers, movetext.iterate_main_lines()))


def number_repeats(
    ids: BytesArray,
    is_indistinct: BoolArray,
    is_dated: BoolArray,
    run: Categorical[Any],
    context: FileContext,
) -> BytesArray:
    """Give distinct ids to equal games that have no moves or round, within one run of rows.

    In a match such rows are different games. In another run they are repeats, if dated to a day.
    """
    ids = ids.copy()
    run_index = np.cumsum(mark_changes(run.codes))
    counters: dict[int, Counter[bytes]] = defaultdict(Counter)
    if run.get_value(0) == context.run_key:
        counters[run_index[0]] = context.occurrences
    for row in np.flatnonzero(is_indistinct).tolist():
        game_id = ids[row]
        occurrences = counters[run_index[row]] if is_dated[row] else context.undated_occurrences
        occurrences[game_id] += 1
        if occurrences[game_id] > 1:
            ids[row] = _hash_texts([b"%s\n%d" % (game_id, occurrences[game_id])])[0]
    context.run_key, context.occurrences = run.get_value(-1), counters[run_index[-1]]
    return ids


def _hash_texts(texts: Iterable[bytes]) -> BytesArray:
    digests = b"".join([hashlib.sha256(text).digest() for text in texts])
    hex_digests = np.frombuffer(digests.hex().encode(), "S64")
    return np.strings.add(FINGERPRINT_PREFIX.encode(), hex_digests.astype(f"S{_HEX_DIGIT_COUNT}"))
