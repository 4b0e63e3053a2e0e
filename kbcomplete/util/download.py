"""Download a file atomically, with retries and an optional checksum."""

import hashlib
import threading
from contextlib import nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from kbcomplete.errors import InputError
from kbcomplete.util.files import replacing
from kbcomplete.util.progress import progress_bar

_RETRY = Retry(
    3, backoff_factor=0.3, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False
)


class _Connections(threading.local):
    """One HTTP session per thread, as a TLS handshake takes longer than fetching most jars."""

    def __init__(self) -> None:
        self.session = requests.Session()
        for scheme in ("http://", "https://"):
            self.session.mount(scheme, HTTPAdapter(max_retries=_RETRY))


_connections = _Connections()


def refusal(status: int) -> str:
    """Describe an HTTP error status in words that complete an error message."""
    if status == 429:
        return "the server has had too many requests (HTTP status 429). Wait, and try again."
    if status >= 500:
        return f"the server has a fault (HTTP status {status}). Try again later."
    return f"HTTP status {status}."


def download(url: str, target: Path, sha256: str | None, *, show_progress: bool = True) -> None:
    """Download `url` to `target`, which appears only once it is complete and matches `sha256`."""
    parts = urlsplit(url)
    # Error messages must not show a login or a token that the URL holds.
    shown = f"{parts.netloc.rpartition('@')[2]}{parts.path}"
    digest = hashlib.sha256()
    try:
        with (
            replacing(target) as scratch,
            scratch.open("wb") as file,
            _connections.session.get(url, stream=True, timeout=60) as response,
        ):
            if not response.ok:
                raise InputError(f"Cannot download {shown}: {refusal(response.status_code)}")
            size = int(response.headers.get("Content-Length", 0))
            with progress_bar("Downloading", size, "B") if show_progress else nullcontext() as bar:
                for block in response.iter_content(1 << 18):
                    file.write(block)
                    digest.update(block)
                    if bar is not None:
                        bar.update(len(block))
            if sha256 and digest.hexdigest() != sha256:
                raise InputError(
                    f"The download of {shown} does not match its checksum and was discarded. "
                    "Try again."
                )
    except requests.RequestException as error:
        cut = isinstance(error, requests.exceptions.ChunkedEncodingError)
        cause = "the transfer was cut short" if cut else f"no answer ({type(error).__name__})"
        raise InputError(
            f"Cannot download {shown}: {cause}. Check the address and the network, and try again."
        ) from error
