"""Turn bytes into text, in one way for every format."""

import codecs

from streaks.core.errors import InputError


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """Decode with `encoding`, or else as UTF-8, UTF-16 (by its byte order mark) or cp1252.

    >>> decode_text("Peña".encode("cp1252")), decode_text("Нора".encode("cp1251"), "cp1251")
    ('Peña', 'Нора')
    """  # noqa: RUF002
    if encoding is not None:
        try:
            return data.decode(encoding)
        except UnicodeError as error:
            raise InputError(f"it is not valid {encoding}. Check `encoding`.") from error
    if data.isascii():
        return data.decode()
    import ftfy

    try:
        return ftfy.guess_bytes(data)[0]
    except UnicodeError as error:
        raise InputError("its text cannot be decoded. Set `encoding`.") from error


def validate_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
        "a".encode(encoding)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"`encoding` must name a text encoding, such as cp1251; got {encoding!r}."
        ) from error
