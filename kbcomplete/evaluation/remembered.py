"""Results that are kept as soon as they are computed, so that a long experiment resumes."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np

from kbcomplete.arrays import Array
from kbcomplete.files import replacing
from kbcomplete.places import folder_in


def remembered(
    home: Path, identity: object, compute: Callable[[], dict[str, Array]]
) -> dict[str, Array]:
    """`identity` holds all that the result depends on, and can be written as JSON."""
    name = hashlib.sha256(msgspec.json.encode([version("kbcomplete"), identity])).hexdigest()[:16]
    file = folder_in(home, "experiments") / f"{name}.npz"
    with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile), np.load(file) as kept:
        return dict(kept)
    result = compute()
    with replacing(file) as scratch, scratch.open("wb") as output:
        np.savez_compressed(output, allow_pickle=False, **result)
    return result
