"""Stream compressed files, write files atomically, and hold locks between processes."""

import codecs
import errno
import glob
import hashlib
import io
import itertools
import json
import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from kbcomplete.errors import InputError
from kbcomplete.util.folders import StrPath
from kbcomplete.util.progress import log, progress_bar

#: The longest line that an input file may have, in bytes.
LONGEST_LINE = 64 << 20
_AS_WINDOWS_1252 = "kbcomplete.windows-1252"


def read_lines(path: StrPath, label: str) -> Iterator[bytes]:
    """Yield the lines of a plain or compressed file, without their line endings.

    The path `-` means standard input. `label` names the file in error messages.
    """
    count = 0
    for block in read_blocks(path, label):
        lines = block.splitlines()
        count += len(lines)
        if len(block) > LONGEST_LINE and (len(lines[-1]) > LONGEST_LINE or block[-1:] != b"\n"):
            raise _too_long(label, count, LONGEST_LINE)
        yield from lines


def text_lines(blocks: Iterator[bytes], label: str, longest: int = LONGEST_LINE) -> Iterator[str]:
    """Yield the lines in blocks from `read_blocks`, which are UTF-8, UTF-16 or Windows-1252.

    A line of more than `longest` characters is refused.
    """
    codecs.register_error(_AS_WINDOWS_1252, _as_windows_1252)
    first = next(blocks, b"")
    texts = codecs.iterdecode(
        itertools.chain([first], blocks), json.detect_encoding(first), _AS_WINDOWS_1252
    )
    newlines, count, rest = io.IncrementalNewlineDecoder(None, translate=True), 0, ""
    for text in texts:
        lines = (rest + newlines.decode(text)).split("\n")
        if max(map(len, lines)) > longest:
            raise _too_long(label, count + 1 + lines.index(max(lines, key=len)), longest)
        rest = lines.pop()
        count += len(lines)
        yield from lines
    if rest:
        yield rest


def _as_windows_1252(error: Any) -> tuple[str, int]:
    """Decode the bytes that are not UTF-8. A stream cannot be read again in another encoding."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


def _too_long(label: str, number: int, longest: int) -> InputError:
    return InputError(f"{label}, line {number}: a line is longer than {longest >> 20:,} MB.")


def read_blocks(
    path: StrPath, label: str, longest: int = LONGEST_LINE, size: int = 1 << 20
) -> Iterator[bytes]:
    """Yield the content of a plain or compressed file in blocks of about `size` bytes.

    Each block is extended to the end of its last line, but by no more than `longest + 1` bytes. The
    path `-` means standard input. `label` names the file in error messages.
    """
    from xopen import xopen

    try:
        with ExitStack() as stack:
            raw = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            total = os.fstat(raw.fileno()).st_size if raw.seekable() and path != "-" else None
            stream = stack.enter_context(xopen(raw, "rb", threads=0))
            bar = stack.enter_context(progress_bar("Reading", total, "B"))
            while block := stream.read(size):
                yield block + stream.readline(longest + 1)
                bar.update(raw.tell() - bar.n if total else len(block))
    except EOFError as error:
        raise InputError(f"{label} is truncated: copy or download it again.") from error
    except Exception as error:  # Each decompressor has an error class of its own.
        cause = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise InputError(f"Cannot read {label}: {cause}.") from error


def digest(path: Path) -> str:
    """Return the SHA-256 of a file's content, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_jsonl(file: Path, rows: Iterable[object]) -> None:
    from msgspec.json import encode

    with file.open("wb") as lines:
        lines.writelines(encode(row) + b"\n" for row in rows)


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a draft file that replaces `path` only if the block ends without an error.

    A replaced file keeps its mode, unless it is `private`: then only its owner can read it.
    """
    try:
        with _scratch(path.parent, path.name[:50]) as draft:
            draft.touch(0o600 if private else 0o666)
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if path.exists() and not private:
                shutil.copymode(path, draft)
            draft.replace(path)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise InputError(f"Cannot write {path}: the disk is full. Free some space.") from error
        raise


@contextmanager
def scratch_folder(parent: Path, purpose: str) -> Iterator[Path]:
    """Yield an empty folder below `parent`, and remove it when the block ends."""
    with _scratch(parent, purpose) as folder:
        folder.mkdir(mode=0o700)
        yield folder


@contextmanager
def _scratch(parent: Path, purpose: str) -> Iterator[Path]:
    """Yield an unused path in a new hidden folder, and remove the folder when the block ends.

    Folders that killed processes left behind are removed first. A folder in use is recognised by
    the lock that its process holds in it. Unlike a process id, a lock is also visible from another
    container that shares the disk.
    """
    for left in parent.glob(f".{glob.escape(purpose)}.{'[0-9a-f]' * 16}.part"):
        with suppress(OSError):
            if _is_abandoned(left):
                shutil.rmtree(left)
    folder = parent / f".{purpose}.{secrets.token_hex(8)}.part"
    try:
        folder.mkdir(mode=0o700)
        with FileLock(folder / "lock"):
            yield folder / "draft"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _is_abandoned(folder: Path) -> bool:
    """Say whether the process that made this scratch folder is gone."""
    # Without a draft, the folder may be so new that its owner has not taken the lock yet.
    if not (folder / "draft").exists() and time.time() - folder.stat().st_mtime < 60:
        return False
    try:
        with FileLock(folder / "lock", blocking=False):
            return True
    except Timeout:
        return False


@contextmanager
def locked(path: Path, activity: str) -> Iterator[None]:
    """Hold a lock between processes. The thread that holds it may take it again.

    After a second of waiting, the user is told that another command is doing `activity`.
    """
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
