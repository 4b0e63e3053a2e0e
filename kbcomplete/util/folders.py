"""Locate the home folder, which holds one graph, and the cache folder, which all homes share."""

import os
from pathlib import Path

import platformdirs

StrPath = str | os.PathLike[str]
#: The name of the demo's home, which is a subfolder of the user's home.
DEMO_FOLDER = "demo"


def home_folder(home: StrPath | None = None) -> Path:
    """Return the folder that holds one graph, its password and its models.

    It is `home` if given, or else `KBC_HOME`, or else the user's data folder.
    """
    chosen = home or os.environ.get("KBC_HOME") or platformdirs.user_data_path("kbcomplete", False)
    return Path(chosen).expanduser().resolve()


def folder_in(home: Path, name: str = "") -> Path:
    """Return the subfolder `name` of a home, creating both with access for their owner alone."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / name).mkdir(mode=0o700, exist_ok=True)
    return home / name


def cache_folder(name: str) -> Path:
    """Create and return a folder that all homes share, for what can be fetched or made again."""
    root = os.environ.get("KBC_CACHE") or platformdirs.user_cache_path("kbcomplete", False)
    folder = Path(root).expanduser().resolve() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
