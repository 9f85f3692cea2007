"""Build a GameTable from columns of PGN tags."""

import dataclasses

import numpy as np

from streaks.core.arrays import BoolArray, BytesArray, Int8Array, IntArray
from streaks.core.options import Site
from streaks.core.values import parse_rating
from streaks.data.categorical import Categorical, combine_columns
from streaks.data.game import UNPLAYED
from streaks.data.game_table import NO_RATING, UNKNOWN, GameTable, Pool, SourcePriority
from streaks.data.rounds import parse_round
from streaks.data.site_rules import parse_game_url
from streaks.data.timestamps import NO_TIME, TimePrecision
from streaks.readers.batch import FileContext, GameBatch, UnparsedBatch
from streaks.readers.pgn.movetext import NO_ENDING, Movetext
from streaks.readers.tags import pools, results, sites
from streaks.readers.tags.columns import TagColumns, TagLoader, blank_rows, encode_mask
from streaks.readers.tags.declarations import DECLARATION_TAGS, parse_declaration
from streaks.readers.tags.end_times import DATE_TAGS, compute_end_times, mark_study_games
from streaks.readers.tags.fingerprints import compute_fingerprints, number_repeats
from streaks.readers.tags.time_classes import convert_clock_to_seconds

_MAX_UNPLAYED_PLY_COUNT = 4  # arbiters enter a few moves so that a board registers its result
_ENDING_TEXTS = ("0-1", "1/2-1/2", "1-0")


def build_unparsed_batch(
    load: TagLoader, movetext: Movetext, lines: IntArray, errors: Categorical[str]
) -> UnparsedBatch:
    """`errors` is non-empty for the entries whose structure is damaged."""
    tags = TagColumns(load, np.arange(len(lines)))
    is_damaged = errors.to_mask(bool)
    names = Categorical.stack_columns(
        *(blank_rows(tags[n], is_damaged) for n in ("white", "black"))
    )

    def parse(rows: IntArray, context: FileContext) -> GameBatch:
        selected = tags.select_rows(rows), names[rows].drop_unused_categories(), movetext[rows]
        return _parse_games(*selected, lines[rows], errors[rows], context)

    return UnparsedBatch(names, [text for n in DATE_TAGS for text in tags[n].categories], parse)


def _parse_games(
    tags: TagColumns,
    names: Categorical[str],
    movetext: Movetext,
    lines: IntArray,
    errors: Categorical[str],
    context: FileContext,
) -> GameBatch:
    site, ids = _parse_addresses(tags)
    has_address, is_online = ids != b"", site.to_mask("otb".__ne__)
    is_study = mark_study_games(tags, has_address)
    times = compute_end_times(tags, context.date_order, lines, is_online, is_study)
    outcome, is_forfeit, result_errors = _parse_outcomes(tags, movetext)
    date_errors = blank_rows(tags["date"], ~times.is_invalid).map(
        lambda text: f"its date {text[:40]!r} cannot be read"
    )
    errors = combine_columns(
        lambda *texts: next(filter(None, texts), ""),
        *(errors, result_errors, blank_rows(date_errors, ~times.is_invalid)),
    )

    has_round = tags["round"].to_mask(parse_round)
    round_label = blank_rows(tags["round"], is_online & ~has_round)
    place = blank_rows(tags["site"], is_online)
    if not has_address.all():
        fingerprints = compute_fingerprints(
            tags, place, round_label, times.stated, outcome, movetext
        )
        if (is_indistinct := ~has_address & ~has_round & (movetext.ply_count == 0)).any():
            run = combine_columns(lambda *key: key, tags["event"], tags["date"])
            is_dated = times.trusted.precision >= TimePrecision.DAY
            fingerprints = number_repeats(fingerprints, is_indistinct, is_dated, run, context)
        ids = np.where(has_address, ids, fingerprints)

    event_name = _get_event_names(tags) if is_study.any() else tags["event"]
    place = blank_rows(place, is_study & place.to_mask(lambda text: "lichess.org/" in text))
    event = combine_columns(
        sites.describe_event, site, event_name, tags["tournament"], place, encode_mask(has_round)
    )
    has_rating_change = encode_mask(tags.mark_present("whiteratingdiff", "blackratingdiff"))
    # Only Lichess's own PGN, which has the address, shows a casual game by omitting those tags.
    rated_tag = tags["rated"].map(lambda text: text or "?")
    rated_tag = blank_rows(rated_tag, has_address & ~tags.mark_present("rated"))
    rated = combine_columns(
        sites.determine_rated, site, tags["event"], rated_tag, has_rating_change
    ).to_array(int, np.int8)
    time_control = combine_columns(convert_clock_to_seconds, site, tags["timecontrol"])
    time_class = pools.compute_time_classes(
        tags, site, time_control, times.trusted.time, is_study, movetext, context.options.time_class
    )
    variant = pools.compute_variants(tags, site, rated)
    ply_tag = tags["plycount"].to_array(_parse_count, np.int32)
    table = GameTable(
        id=ids,
        players=names,
        ratings=np.column_stack([_parse_ratings(tags[name]) for name in ("whiteelo", "blackelo")]),
        outcome=np.where(errors.to_mask(bool), UNKNOWN, outcome).astype(np.int8),
        end_time=times.trusted.time,
        time_precision=times.trusted.precision,
        rated=rated,
        pool=combine_columns(Pool, variant, time_class.map(lambda guess: guess.time_class)),
        is_time_class_assumed=time_class.to_mask(lambda guess: guess.is_assumed),
        time_control=time_control,
        event=event.map(lambda description: description[0]),
        round=round_label,
        is_tournament=event.to_mask(lambda description: description[1]),
        is_exhibition=event.to_mask(lambda description: description[2]),
        termination=_parse_terminations(tags, names, site, is_forfeit, movetext, ply_tag),
        ply_count=np.where(movetext.ply_count > 0, movetext.ply_count, ply_tag),
        move_hash=movetext.move_hash.astype(np.int64),
        priority=np.full(len(tags), SourcePriority.PGN, np.int8),
        sequence=np.arange(len(tags)),
        declared_time=np.full(len(tags), NO_TIME),
    )
    declaration = combine_columns(parse_declaration, *(tags[name] for name in DECLARATION_TAGS))
    batch = GameBatch.from_table(table, site, lines, errors)
    return dataclasses.replace(batch, declaration=declaration)


def _parse_addresses(tags: TagColumns) -> tuple[Categorical[Site], BytesArray]:
    """Return each game's site, and its id there or an empty text."""
    site = tags["site"].map(sites.detect_site)
    ids = np.zeros(len(tags), "S1")
    for name in "site", "link":
        addresses = [parse_game_url(text) for text in tags[name].categories]
        if any(addresses):
            codes = tags[name].codes
            url_sites, game_ids = zip(
                *(address or ("otb", "") for address in addresses), strict=True
            )
            url_ids = np.array([game_id.encode() for game_id in game_ids])[codes]
            site = site.replace_rows(url_ids != b"", Categorical.from_values(url_sites)[codes])
            ids = np.where(url_ids != b"", url_ids, ids)
    is_coach_game = tags["event"].to_mask(sites.COACH_EVENT.__eq__)
    return site.drop_unused_categories(), np.where(is_coach_game, b"", ids)


def _parse_outcomes(
    tags: TagColumns, movetext: Movetext
) -> tuple[Int8Array, BoolArray, Categorical[str]]:
    """Return White's outcome, by the tag or else by the ending, a forfeit mask, and any error."""
    tag, ending = tags["result"], movetext.ending
    parsed = tag.map(results.parse_result_tag)
    tagged = parsed.to_array(lambda result: result[0], np.int8)
    is_conflict = (tagged >= 0) & (ending >= 0) & (tagged != ending)
    is_missing = tag.to_mask(lambda text: not text.strip("?-")) & (ending == NO_ENDING)
    errors = [""] * len(tag)
    for row in np.flatnonzero(
        is_conflict | is_missing | (tagged == results.INVALID_RESULT)
    ).tolist():
        text = tag.get_value(row)
        if not is_conflict[row]:
            errors[row] = f"its result {text[:40]!r} cannot be read" if text else "it has no result"
        elif not movetext.get_text(row).rstrip().endswith(f" {text}".encode()):
            ending_text = _ENDING_TEXTS[ending[row]]
            errors[row] = f"its Result tag says {text}, but its moves end in {ending_text}"
    outcome = np.where(tagged >= 0, tagged, np.maximum(ending, UNKNOWN)).astype(np.int8)
    return outcome, parsed.to_mask(lambda result: result[1]), Categorical.from_values(errors)


def _parse_terminations(
    tags: TagColumns,
    names: Categorical[str],
    site: Categorical[Site],
    is_forfeit: BoolArray,
    movetext: Movetext,
    ply_tag: np.ndarray,
) -> Categorical[str]:
    termination = tags["termination"].map(results.classify_termination)
    is_short = movetext.ply_count < 2
    # This is how Lichess's PGN marks a game in which the loser never moved.
    is_unplayed = site.to_mask("lichess".__eq__) & termination.to_mask("abandoned".__eq__)
    is_otb = site.to_mask("otb".__eq__)
    is_unplayed |= is_forfeit | (is_otb & is_short & termination.to_mask("abandoned".__eq__))
    if (is_otb & is_short).any():
        is_unplayed |= is_otb & is_short & names.to_mask(results.is_bye_name).any(axis=1)
        for row in np.flatnonzero(is_otb & is_short).tolist() if b"{" in movetext.data else ():
            comment = movetext.get_text(row).partition(b"{")[2].decode("latin-1")
            is_unplayed[row] |= results.classify_termination(comment) == UNPLAYED
    is_unplayed |= termination.to_mask(UNPLAYED.__eq__)
    # A game that was forfeited in play, as for a ringing phone, is rated like any other.
    is_played = np.maximum(movetext.ply_count, ply_tag) > _MAX_UNPLAYED_PLY_COUNT
    labels = Categorical(is_played.astype(np.int32), [UNPLAYED, "rules infraction"])
    return termination.replace_rows(is_unplayed, labels)


def _get_event_names(tags: TagColumns) -> Categorical[str]:
    """A chapter with no Event tag of its own is exported with "study: chapter" in it."""

    def choose_name(event: str, study: str, chapter: str, broadcast: str) -> str:
        return broadcast if event in ("", "?", f"{study}: {chapter}") else event

    names = "event", "studyname", "chaptername", "broadcastname"
    return combine_columns(choose_name, *(tags[name] for name in names))


def _parse_ratings(column: Categorical[str]) -> np.ndarray:
    return column.to_array(lambda text: parse_rating(text) or NO_RATING, np.int16)


def _parse_count(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 7 else UNKNOWN
