"""Which names in a file are the player's."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from streaks.core.arrays import BoolArray, Int8Array
from streaks.core.errors import AmbiguousPlayerError, InputError
from streaks.core.text import format_name_counts, normalize_player_name
from streaks.data.categorical import Categorical
from streaks.data.game_table import BLACK, UNKNOWN, WHITE

MIN_INFERRED_SHARE = 0.9
MIN_SIMILARITY = 0.75

_MAX_COUNTED_NAME_COUNT = 20_000
_MAX_SUGGESTION_COUNT = 8
# Text in another alphabet, decoded as cp1252, is a run of accented letters.
_MISDECODED = re.compile(r"[\x80-\xff\u0152-\u2122]{4}")


class PlayerNameMatcher:
    """Matches the spellings given for one player, and counts the other names that resemble them."""

    def __init__(self, spellings: Sequence[str]) -> None:
        if not all(isinstance(name, str) and normalize_player_name(name) for name in spellings):
            raise InputError("`players` has an empty name. Give it as the file spells it.")
        self.spellings = list(spellings)
        self._keys = list(map(normalize_player_name, spellings))
        words = {word for key in self._keys for word in _split_words(key) if len(word) > 2}
        fragments = {word[i : i + 3] for word in words for i in (0, len(word) - 3)} or self._keys
        self._prefilter = re.compile("|".join(map(re.escape, fragments)))
        self._similar_counts: Counter[str] = Counter()
        self._matched_names: dict[str, str] = {}
        self._opponents: set[str] = set()
        self._initials = {word[0] for key in self._keys for word in _split_words(key)}
        self.has_misdecoded_names = False

    def find_colors(self, names: Categorical[str]) -> Int8Array:
        """Return the player's color in each row of `names`, shape (rows, 2), or UNKNOWN."""
        is_player = names.to_mask(lambda name: name.casefold() in self._keys)
        colors = np.where(is_player[:, BLACK], BLACK, UNKNOWN)
        return np.where(is_player[:, WHITE], WHITE, colors).astype(np.int8)

    def record_names(self, names: Categorical[str], is_own_game: BoolArray) -> None:
        """Note the spellings that occur, and count similar names in the other games."""
        for name in names[is_own_game].count_values():
            if name.casefold() in self._keys:
                self._matched_names.setdefault(name.casefold(), name)
            else:
                self._opponents.add(name)
        for name, game_count in names[~is_own_game].count_values().items():
            self.has_misdecoded_names |= not name.isascii() and bool(_MISDECODED.search(name))
            has_capacity = len(self._similar_counts) < _MAX_COUNTED_NAME_COUNT
            if (has_capacity or name in self._similar_counts) and self._prefilter.search(
                _fold_name(name)
            ):
                self._similar_counts[name] += game_count

    def list_display_names(self) -> list[str]:
        """Return the spellings, in the file's letter case where they occurred."""
        return list(map(self._matched_names.get, self._keys, self.spellings))

    def list_unused_spellings(self) -> list[str]:
        return [n for n in self.spellings if normalize_player_name(n) not in self._matched_names]

    def compute_similarity(self, name: str) -> float:
        return max(_compute_similarity(name, key) for key in self._keys)

    def list_similar_names(self) -> dict[str, int]:
        """Count the games of the other names that may be the player's, most frequent first."""
        similar = (
            (name, game_count)
            for name, game_count in self._similar_counts.most_common()
            if name not in self._opponents
            and self._initials.intersection(word[0] for word in _split_words(name)[:1])
            and self.compute_similarity(name) >= MIN_SIMILARITY
        )
        return dict(pair for pair, _ in zip(similar, range(_MAX_SUGGESTION_COUNT), strict=False))


def infer_player_name(name_columns: Iterable[Categorical[str]], min_share: float) -> str:
    """Return the one name that is in at least `min_share` of the games."""
    names = Categorical.concatenate(list(name_columns))
    names = names[names.to_mask(bool).any(axis=1)]
    keys = names.map(str.casefold)
    display_names = {name.casefold(): name for name in reversed(names.count_values())}
    counts = Counter(keys.count_values())
    counts.subtract(keys[keys.codes[:, WHITE] == keys.codes[:, BLACK], WHITE].count_values())
    counts.pop("", None)
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    first, second = [*(game_count for _, game_count in ranked[:2]), 0, 0][:2]
    if first > second and first >= min_share * len(names):
        return display_names[ranked[0][0]]

    likely = [
        key for key, _ in ranked[:50] if _compute_similarity(key, ranked[0][0]) >= MIN_SIMILARITY
    ]
    # Two spellings of one name never meet.
    is_likely = keys.to_mask(likely.__contains__)
    is_one_player = is_likely.any(axis=1).mean() >= min_share > 0.5 > is_likely.all(axis=1).mean()
    raise AmbiguousPlayerError(
        "No one name stands out as the player's. The commonest are "
        f"{format_name_counts({display_names[key]: count for key, count in ranked[:5]})}. "
        "Choose with `players`, once for each spelling.",
        tuple(display_names[key] for key in likely if is_one_player and len(likely) > 1),
    )


def _fold_name(name: str) -> str:
    """Remove letter case and accents."""
    if name.isascii():
        return name.lower()
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))


def _split_words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _fold_name(name))


def _compute_similarity(name: str, other: str) -> float:
    """Return a score from 0 to 1, which is high for initials, another word order or a typo.

    >>> [_compute_similarity(name, "Novak, Ana") >= MIN_SIMILARITY
    ...  for name in ("Novak,A", "Ana Novak", "Nowak, Anna", "Nowak,A", "Berg, Ana")]
    [True, True, True, True, False]
    """
    words, other_words = _split_words(name), _split_words(other)
    # Names that differ in a number are different accounts.
    numbers = [re.findall(r"\d+", text) for text in (name, other)]
    if not words or not other_words or (all(numbers) and numbers[0] != numbers[1]):
        return 0.0

    def compare(first: Sequence[str], second: Sequence[str]) -> float:
        return difflib.SequenceMatcher(None, " ".join(first), " ".join(second)).ratio()

    score = max(compare(words, other_words), compare(sorted(words), sorted(other_words)))
    has_same_initial = [word[0] for word in words[1:2]] == [word[0] for word in other_words[1:2]]
    if has_same_initial or words[0] == other_words[0]:
        score = max(score, min(compare(words[:1], other_words[:1]), MIN_SIMILARITY))
    return score
