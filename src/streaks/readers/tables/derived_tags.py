"""Express as PGN tags what a table gives in another form."""

from collections.abc import Mapping

from streaks.core.dates import parse_clock_time
from streaks.core.errors import InputError
from streaks.data.categorical import Categorical, combine_columns
from streaks.readers.json.chesscom import parse_result_codes
from streaks.readers.json.lichess import DRAW_STATUSES
from streaks.readers.tags.sites import parse_flag

_RESULT_BY_SCORE = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1", None: "*"}


def derive_tags(
    columns: Mapping[str, Categorical[str]], row_count: int
) -> dict[str, Categorical[str]]:
    tags = dict(columns)

    def set_default(name: str, text: str) -> None:
        tags.setdefault(name, Categorical.from_constant(text, row_count))

    if "result" not in tags:
        tags["result"] = combine_columns(_combine_results, tags["whiteresult"], tags["blackresult"])
    sides = tags["white"], tags["black"]
    if any(not set(tags["result"].categories).isdisjoint(side.categories) for side in sides):
        tags["result"] = combine_columns(_resolve_winner, tags["result"], *sides)
    if "color" in tags and not {"0", "1"}.isdisjoint(tags["result"].categories):
        raise InputError(
            "beside a color column, a result of 1 or 0 could be White's or the player's. "
            "Write 1-0 and 0-1."
        )
    if "termination" in tags and "" in tags["result"].categories:
        # Lichess names no winner for a draw.
        tags["result"] = combine_columns(
            lambda result, status: result or "draw" * (status in DRAW_STATUSES),
            *(tags["result"], tags["termination"]),
        )
    if "date" not in tags and "year" in tags:
        parts = (tags[name] for name in ("year", "month", "day") if name in tags)
        tags["date"] = combine_columns(lambda *fields: " ".join(fields).strip(), *parts)
    elif "day" in tags:
        tags.setdefault("date", tags["day"])
    # An EndTime that is not a time of day is a whole timestamp.
    end_times = tags["endtime"].categories if "endtime" in tags else ()
    if any(end_times) and all(parse_clock_time(text) is None for text in end_times):
        tags.setdefault("enddate", tags.pop("endtime"))
    if "time" in tags:
        tags.setdefault("starttime", tags["time"])
    if "tournament" in tags and not any("/" in text for text in tags["tournament"].categories):
        if all(parse_flag(text) < 0 for text in tags["tournament"].categories):
            tags.setdefault("event", tags["tournament"])
        tags["tournament"] = tags["tournament"].map(lambda text: text if parse_flag(text) else "")

    # These columns occur only in Lichess's data sets. Its increment code is in minutes.
    if "incrementcode" in tags:
        tags["timecontrol"] = tags["incrementcode"].map(lambda code: code.replace("+", " min +", 1))
    if "incrementcode" in tags or "whiteratingdiff" in tags:
        set_default("site", "lichess.org")
        if "gameid" in tags:
            tags.setdefault("link", tags["gameid"].map("lichess.org/{}".format))
    if "whiteratingdiff" not in tags:
        set_default("rated", "?")
    return tags


def _combine_results(white_code: str, black_code: str) -> str:
    try:
        return _RESULT_BY_SCORE[parse_result_codes(white_code, black_code)]
    except ValueError:
        return f"{white_code}-{black_code}"


def _resolve_winner(result: str, white: str, black: str) -> str:
    """A winner column may hold a player's name."""
    return {white: "1-0", black: "0-1"}.get(result, result) if len(result) > 1 else result
