"""Reading, writing and locking files."""

import hashlib
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from xopen import xopen

from kbcomplete.errors import InputError
from kbcomplete.places import StrPath
from kbcomplete.progress import log, progress_bar

_BLOCK_BYTES = 1 << 20


def read_lines(path: StrPath, label: str) -> Iterator[bytes]:
    """Stream a plain or compressed file's lines, without their ends. `-` is standard input."""
    for block in read_blocks(path, label):
        yield from block.splitlines()


def read_blocks(path: StrPath, label: str) -> Iterator[bytes]:
    """The same file's bytes, in blocks that end where a line does."""
    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            size = os.fstat(raw.fileno()).st_size if raw.seekable() and path != "-" else None
            stream = stack.enter_context(xopen(raw, "rb", threads=0))
            bar = stack.enter_context(progress_bar("Reading", size, "B"))
            while block := stream.read(_BLOCK_BYTES):
                yield block + stream.readline()
                bar.update(raw.tell() - bar.n if size else len(block))
    except EOFError as error:
        raise InputError(f"{label} is truncated: copy or download it again.") from error
    except Exception as error:  # each decompressor has an error class of its own
        cause = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise InputError(f"Cannot read {label}: {cause}.") from error


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def writable_file(output: StrPath) -> Path:
    """Refuse, before any long work, a place that cannot be written."""
    file = Path(output).resolve()
    if output == "-" or (file.exists() and not file.is_file()):
        raise InputError(f"The output {output} must be an ordinary file.")
    if not (file.parent.is_dir() and os.access(file.parent, os.W_OK)):
        raise InputError(f"Cannot write {output}: its folder is missing or read-only.")
    return file


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block ends well."""
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def locked(path: Path, activity: str) -> Iterator[None]:
    """Hold a lock between processes. A thread may take the same lock again."""
    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        log.info("Waiting for another kbc command that is %s.", activity)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
