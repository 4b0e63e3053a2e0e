"""Write the files that a user names, without overwriting anyone's work.

All such files go through this module. An existing file is replaced only if it is, byte for byte,
what the same command last wrote there in the same format, or if the user forces it. A backup is
never replaced. To know what it wrote, kbc keeps a receipt in its cache, which holds the file's
digest but neither its name nor its content.
"""

import hashlib
import os
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kbcomplete.errors import InputError
from kbcomplete.util.files import digest, replacing
from kbcomplete.util.folders import StrPath, cache_folder

#: The first entry of a backup's zip file, by which a backup is recognised under any name.
BACKUP_MANIFEST = "kbc-backup.json"


class Output:
    """A file that a command is going to write. Create it before long work, as it may raise.

    `writer` names the command and the format, such as `export csv`. `inputs` are the resolved
    paths that the command reads, which not even `force` replaces.
    """

    def __init__(
        self, name: StrPath, writer: str, *, force: bool = False, inputs: Collection[Path] = ()
    ) -> None:
        self._name, self._writer, self._force = name, writer, force
        self._path = writable_file(name)
        if self._path in inputs:
            raise InputError(f"The output {name} is part of the corpus. Choose another name.")
        self._require_replaceable()

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a draft file that becomes the output if the block ends without an error."""
        with replacing(self._receipt) as receipt, replacing(self._path) as draft:
            yield draft
            receipt.write_text(self._receipt_for(draft))
            self._require_replaceable()  # Someone may have saved a file there in the meantime.

    @property
    def _receipt(self) -> Path:
        return cache_folder("outputs") / hashlib.sha256(os.fsencode(self._path)).hexdigest()[:32]

    def _receipt_for(self, file: Path) -> str:
        return f"{self._writer}\n{digest(file)}\n"

    def _require_replaceable(self) -> None:
        if not self._path.exists():
            return
        if _is_backup(self._path):
            raise InputError(
                f"{self._name} is a backup, which kbc never replaces. Choose another name."
            )
        with suppress(FileNotFoundError):
            if self._force or self._receipt.read_text() == self._receipt_for(self._path):
                return
        raise InputError(
            f"{self._name} exists, and is not what this command last wrote there in this format, "
            "so it may hold someone's work. Choose another name, or pass --force to replace it."
        )


def writable_file(name: StrPath) -> Path:
    """Resolve the name of an output file, and refuse one that cannot be written."""
    file = Path(name).resolve()
    if name == "-" or (file.exists() and not file.is_file()):
        raise InputError(f"The output {name} must be an ordinary file.")
    if not (file.parent.is_dir() and os.access(file.parent, os.W_OK)):
        raise InputError(f"Cannot write {name}: its folder is missing or read-only.")
    return file


def outputs_in(
    folder: StrPath, names: Collection[str], writer: str, *, force: bool, inputs: Collection[Path]
) -> dict[str, Output]:
    """Make `folder` if need be, and return an `Output` in it for each file name."""
    path = Path(folder).expanduser().resolve()
    if any(file.parent == path for file in inputs):
        raise InputError(f"The folder {folder} holds the input. Choose another for the output.")
    try:
        path.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    return {name: Output(path / name, writer, force=force) for name in names}


def _is_backup(file: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        return BACKUP_MANIFEST in archive.namelist()
    # A truncated backup has no list of entries, but its first bytes name its first entry.
    with file.open("rb") as content:
        start = content.read(64)
    return start.startswith(b"PK\x03\x04") and BACKUP_MANIFEST.encode() in start
