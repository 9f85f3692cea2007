"""Serial, size-limited HTTP requests with retries, and a message for each kind of failure."""

import contextlib
import json
import os
import time
from collections.abc import Generator, Iterator, Mapping
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from streaks.core import limits
from streaks.core.errors import ServiceError
from streaks.core.progress import logger
from streaks.core.text import sanitize_text
from streaks.core.version import __version__

T = TypeVar("T")

BACKOFF_SECONDS = 0.5
_CONNECT_AND_READ_TIMEOUTS = (10, 60)
_MAX_RETRY_AFTER_SECONDS = 600
_MAX_RATE_LIMIT_RETRY_COUNT = 2
_INCOMPLETE_RESPONSE_ATTEMPT_COUNT = 3


class ServiceConnectionError(ServiceError):
    """No response arrived."""


class ServiceBlockedError(ServiceError):
    """The service refuses this client, so further requests would only prolong the block."""


class IncompleteResponseError(ServiceError):
    """A response began and did not finish."""


class HttpResponse(NamedTuple):
    service_name: str
    status: int
    etag: str
    body: bytes

    def parse_json(self, key: str | None, expected_type: type[T]) -> T:
        """Return the body, or its value for `key`. Raise unless that has `expected_type`."""
        if self.status == HTTPStatus.OK:
            with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
                value = json.loads(self.body)
                if isinstance(value := value[key] if key else value, expected_type):
                    return value
        raise self.build_error()

    def build_error(self) -> ServiceError:
        if self.status == HTTPStatus.TOO_MANY_REQUESTS:
            cause = (
                "is limiting requests (HTTP 429). Stop other downloads and try again in a minute"
            )
        elif self.status == HTTPStatus.UNAUTHORIZED:
            cause = "refused the login (HTTP 401). Unset LICHESS_TOKEN, or make a new token"
        elif self.body.lstrip().startswith(b"<") or self.status == HTTPStatus.FORBIDDEN:
            cause = (
                f"sent a web page or a refusal in place of data (HTTP {self.status}). It may be "
                "down or blocking this tool: set STREAKS_CONTACT to your email address and try "
                "again later"
            )
        elif self.status == HTTPStatus.OK:
            cause = "sent an answer that cannot be read. Try again later"
        else:
            cause = f"answered with an error (HTTP {self.status}). Try again later"
        is_blocked = self.status in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)
        return (ServiceBlockedError if is_blocked else ServiceError)(
            f"{self.service_name} {cause}."
        )


def _build_retry_policy(service_name: str, rate_limit_pause: float) -> Retry:
    class RateLimitRetry(Retry):
        def is_retry(self, method: str, status_code: int, has_retry_after: bool = False) -> bool:
            rate_limit_count = sum(entry.status == status_code == 429 for entry in self.history)
            is_allowed = super().is_retry(method, status_code, has_retry_after)
            return is_allowed and rate_limit_count < _MAX_RATE_LIMIT_RETRY_COUNT

        def sleep(self, response: BaseHTTPResponse | None = None) -> None:
            """Log any delay that the service requests. urllib3's own `sleep` logs nothing."""
            retry_after = self.get_retry_after(response) if response else None
            is_rate_limited = response and response.status == HTTPStatus.TOO_MANY_REQUESTS
            seconds = self.get_backoff_time()
            if retry_after is not None or is_rate_limited:
                default = max(rate_limit_pause, 4 * BACKOFF_SECONDS * len(self.history))
                seconds = default if retry_after is None else retry_after
                logger.warning("%s asks for a pause. Waiting %.0f s.", service_name, seconds)
            time.sleep(seconds)

        def parse_retry_after(self, retry_after: str) -> float:
            try:
                return super().parse_retry_after(retry_after)
            except InvalidHeader:
                return max(rate_limit_pause, 4 * BACKOFF_SECONDS)

    return RateLimitRetry(
        total=5,
        connect=2,
        read=2,
        status_forcelist=(429, 500, 502, 503, 504),
        backoff_factor=BACKOFF_SECONDS,
        retry_after_max=_MAX_RETRY_AFTER_SECONDS,
        raise_on_status=False,
    )


class HttpClient:
    """`rate_limit_pause` is the wait in seconds after a 429 that has no Retry-After header."""

    def __init__(
        self, service_name: str, base_url: str, token: str = "", rate_limit_pause: float = 0
    ) -> None:
        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if token:
                request.headers["Authorization"] = f"Bearer {token}"
            return request

        self._service_name, self._base_url = service_name, base_url.rstrip("/")
        self._session = requests.Session()
        retry = _build_retry_policy(service_name, rate_limit_pause)
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, HTTPAdapter(max_retries=retry))
        # requests drops the header when a redirect leads to another host.
        self._session.auth = authorize
        contact = quote(sanitize_text(os.environ.get("STREAKS_CONTACT", "")), safe=" @:/+,<>")
        agent = f"streaks/{__version__}"
        self._session.headers["User-Agent"] = f"{agent} (contact: {contact})" if contact else agent

    def close(self) -> None:
        self._session.close()

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> HttpResponse:
        for _ in range(_INCOMPLETE_RESPONSE_ATTEMPT_COUNT - 1):
            with (
                contextlib.suppress(IncompleteResponseError),
                self._open(path, headers) as response,
            ):
                return self._read_response(response)
        with self._open(path, headers) as response:
            return self._read_response(response)

    def stream_lines(self, path: str, query: Mapping[str, Any]) -> Generator[bytes]:
        """Yield the lines of an NDJSON stream as they arrive."""
        with self._open(path, {"Accept": "application/x-ndjson"}, query) as response:
            is_html = "html" in response.headers.get("Content-Type", "")
            if response.status_code != HTTPStatus.OK or is_html:
                raise self._read_response(response).build_error()
            partial_line = b""
            for block in response.iter_content(2048):
                *lines, partial_line = (partial_line + block).split(b"\n")
                self._validate_size(len(partial_line), limits.MAX_GAME_BYTES, "a line")
                yield from filter(bytes.strip, lines)
            if partial_line.strip():
                try:
                    json.loads(partial_line)
                except (ValueError, RecursionError) as error:
                    raise self._build_incomplete_error() from error
                yield partial_line

    @contextlib.contextmanager
    def _open(
        self, path: str, headers: Mapping[str, str] | None, query: Mapping[str, Any] | None = None
    ) -> Iterator[requests.Response]:
        url, timeout = self._base_url + path, _CONNECT_AND_READ_TIMEOUTS
        try:
            response = self._session.get(
                url, params=query, headers=headers, timeout=timeout, stream=True
            )
        except (requests.RequestException, ValueError) as error:
            raise ServiceConnectionError(
                f"{self._service_name} cannot be reached at {self._base_url}. "
                "Check the network and try again."
            ) from error
        try:
            with response:
                yield response
        except requests.RequestException as error:
            raise self._build_incomplete_error() from error

    def _read_response(self, response: requests.Response) -> HttpResponse:
        body = bytearray()
        for block in response.iter_content(limits.MIB):
            body += block
            self._validate_size(len(body), limits.MAX_DOCUMENT_BYTES, "an answer")
        etag = response.headers.get("ETag", "")
        return HttpResponse(self._service_name, response.status_code, etag, bytes(body))

    def _build_incomplete_error(self) -> IncompleteResponseError:
        return IncompleteResponseError(
            f"{self._service_name}'s answer was cut short. Run the command again to continue."
        )

    def _validate_size(self, size: int, limit: int, subject: str) -> None:
        if size > limit:
            raise ServiceError(
                f"{self._service_name} sent {subject} over the limit of "
                f"{limit // limits.MIB} MiB. Try again later."
            )
