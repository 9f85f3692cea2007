"""The few exceptions that the library raises. Each message names a cause and a remedy."""


class StreaksError(Exception):
    """The base of every failure that the library expects."""


class InputError(StreaksError):
    """An argument or a file cannot be used as it is."""


class ServiceError(StreaksError):
    """A request to chess.com or Lichess failed, or its response is unusable."""


class StoreError(StreaksError):
    """The stored games cannot be read or written."""


class ComputationLimitError(InputError):
    """A valid request needs more time or memory than the limits allow."""


class MissingRatingsError(InputError):
    """No selected game has both ratings."""


class AmbiguousPlayerError(InputError):
    """No name is in nearly every game. `spellings` may be one player's names, or is empty."""

    def __init__(self, message: str, spellings: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.spellings = spellings
