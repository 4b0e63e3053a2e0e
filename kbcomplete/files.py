"""Reading, writing and locking files."""

import errno
import glob
import hashlib
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from kbcomplete.errors import InputError
from kbcomplete.places import StrPath
from kbcomplete.progress import log, progress_bar

#: In bytes.
LONGEST_LINE = 64 << 20


def read_lines(path: StrPath, label: str) -> Iterator[bytes]:
    """Stream a plain or compressed file's lines, without their ends. `-` is standard input."""
    return split_lines(read_blocks(path, label), label)


def split_lines(
    blocks: Iterable[bytes], label: str, longest: int = LONGEST_LINE
) -> Iterator[bytes]:
    count = 0
    for block in blocks:
        lines = block.splitlines()
        count += len(lines)
        if len(block) > longest and (len(lines[-1]) > longest or not block.endswith(b"\n")):
            raise InputError(f"{label}, line {count}: a line is longer than {longest >> 20:,} MB.")
        yield from lines


def read_blocks(
    path: StrPath, label: str, longest: int = LONGEST_LINE, size: int = 1 << 20
) -> Iterator[bytes]:
    """The same file's bytes, in blocks that end where a line does, unless it is too long."""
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


def writable_folder(output: StrPath, inputs: Iterable[Path] = ()) -> Path:
    """Makes the folder. It must hold none of the `inputs`, which a result could replace."""
    folder = Path(output).expanduser().resolve()
    if any(file.parent == folder for file in inputs):
        raise InputError(f"The folder {output} holds the input. Choose another for the output.")
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {output}: {error.strerror}.") from error
    if not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write into {output}: it is read-only.")
    return folder


def write_jsonl(file: Path, rows: Iterable[object]) -> None:
    from msgspec.json import encode

    with replacing(file) as scratch, scratch.open("wb") as lines:
        lines.writelines(encode(row) + b"\n" for row in rows)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place of `path` only if the block ends well."""
    scratch = _scratch_path(path.parent, path.name[:100])
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise InputError(f"Cannot write {path}: the disk is full. Free some space.") from error
        raise
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def scratch_folder(parent: Path, purpose: str) -> Iterator[Path]:
    folder = _scratch_path(parent, purpose)
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _scratch_path(parent: Path, purpose: str) -> Path:
    """A hidden name that holds our process id. What killed processes left there is removed."""
    for left in parent.glob(f".{glob.escape(purpose)}.*.part"):
        owner = re.search(r"\.(\d{1,9})-[0-9a-f]{8}\.part$", left.name)
        if owner and not psutil.pid_exists(int(owner[1])):
            with suppress(OSError):
                shutil.rmtree(left) if left.is_dir() else left.unlink()
    return parent / f".{purpose}.{os.getpid()}-{secrets.token_hex(4)}.part"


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
