"""Back up a home's graph, decisions and models to one zip file, and restore them from it."""

import json
import lzma
import shutil
import time
import zipfile
import zlib
from pathlib import Path

from kbcomplete.errors import InputError, ServerError
from kbcomplete.server.managed import ManagedServer, write_lock
from kbcomplete.server.store import StoreCommand, admin_tool, run_admin
from kbcomplete.util.files import replacing, scratch_folder
from kbcomplete.util.folders import StrPath, folder_in
from kbcomplete.util.outputs import BACKUP_MANIFEST, writable_file

BACKUP_FORMAT = 1
_DUMP = "neo4j.dump"
_MODEL_FOLDERS = ("models", "qa")
#: What reading a damaged zip file or its manifest can raise.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError),
    *(KeyError, TypeError, ValueError),
)


def backup(file: StrPath, home: StrPath | None = None) -> None:
    """Write the managed graph and its models to a new zip file. A running server restarts."""
    server, path = ManagedServer(home), writable_file(file)
    _require_absent(path)
    if not server.has_store:
        raise InputError(f"There is no graph in {server.home} to back up.")
    with (
        write_lock(server.home),
        server.exclusively(),
        scratch_folder(server.neo4j_home, "backup") as scratch,
    ):
        was_running = server.stop()
        try:
            # The file is written before the restart, so that a failure to start cannot lose it.
            _write_zip(path, _dump(server, scratch), server.home)
        finally:
            if was_running:
                server.start()


def _write_zip(path: Path, dump: Path, home: Path) -> None:
    with replacing(path, private=True) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(BACKUP_MANIFEST, json.dumps({"format": BACKUP_FORMAT}))
        archive.write(dump, _DUMP)
        for kind in _MODEL_FOLDERS:
            for part in sorted(home.glob(f"{kind}/[!.]*/**/*")):
                archive.write(part, part.relative_to(home))
        _require_absent(path)


def _require_absent(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and a backup replaces nothing. Choose another name.")


def restore(file: StrPath, home: StrPath | None = None) -> Path | None:
    """Replace the managed graph by the one in a backup, and add the backup's models.

    The replaced graph is kept as a home of its own. Return that home, or None if there was no
    graph.
    """
    server = ManagedServer(home)
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE as error:
        raise _no_backup(file, error) from error
    with (
        archive,
        write_lock(server.home),
        server.exclusively(),
        scratch_folder(server.neo4j_home, "backup") as scratch,
    ):
        if any(entry.flag_bits & 1 for entry in archive.infolist()):
            raise InputError(
                f"{file} is encrypted. Unpack it, and give kbc the zip file that `kbc db backup` "
                "wrote, or its contents zipped without a password. Nothing was changed."
            )
        try:
            if json.loads(archive.read(BACKUP_MANIFEST))["format"] > BACKUP_FORMAT:
                raise InputError(f"{file} is from a later release. Upgrade kbcomplete.")
            archive.getinfo(_DUMP)
            archive.extractall(scratch)
        except _DAMAGE as error:
            raise _no_backup(file, error) from error
        was_running = server.status().running
        stamp = time.strftime("%Y%m%d-%H%M%S")
        old_home = server.home / f"replaced-{stamp}" if server.has_store else None
        load = ["database", "load", "neo4j", "--from-path=."]
        server.replace_store(StoreCommand(load, [Path(scratch, _DUMP)]), old_home)
        for kind in _MODEL_FOLDERS:
            for model in scratch.glob(f"{kind}/*/"):
                if not (folder_in(server.home, kind) / model.name).exists():
                    shutil.move(model, server.home / kind)
        if was_running:
            server.start()
    return old_home


def _dump(server: ManagedServer, folder: Path) -> Path:
    """Dump the database of a stopped server into `folder`, and return the dump file."""
    arguments = ["database", "dump", "neo4j", f"--to-path={folder.relative_to(server.neo4j_home)}"]
    try:
        run_admin(admin_tool(), arguments, server.neo4j_home)
    except ServerError:
        # The store of a killed server cannot be dumped until a start has recovered it.
        server.start()
        server.stop()
        run_admin(admin_tool(), [*arguments, "--overwrite-destination"], server.neo4j_home)
    return folder / _DUMP


def _no_backup(file: StrPath, cause: Exception) -> InputError:
    return InputError(f"{file} is damaged, or no backup of kbc's ({cause}). Nothing was changed.")
