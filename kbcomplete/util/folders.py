"""Where things live."""

import os
from pathlib import Path

import platformdirs

StrPath = str | os.PathLike[str]
#: The demo's home, inside the user's.
DEMO_FOLDER = "demo"


def home_folder(home: StrPath | None = None) -> Path:
    """The folder of one graph, its password and its models."""
    chosen = home or os.environ.get("KBC_HOME") or platformdirs.user_data_path("kbcomplete", False)
    return Path(chosen).expanduser().resolve()


def folder_in(home: Path, name: str = "") -> Path:
    """Makes it, and the home, which only its owner may enter."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / name).mkdir(mode=0o700, exist_ok=True)
    return home / name


def cache_folder(name: str) -> Path:
    """A folder that all homes share, for what can be fetched or computed again."""
    root = os.environ.get("KBC_CACHE") or platformdirs.user_cache_path("kbcomplete", False)
    folder = Path(root).expanduser().resolve() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
