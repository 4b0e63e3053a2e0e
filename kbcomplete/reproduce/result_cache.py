"""Cache each result on disk as soon as it is computed, so that a long experiment can resume."""

import zipfile
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import numpy as np

from kbcomplete.training.store import checkpoint_folder, name_for
from kbcomplete.util.arrays import Array
from kbcomplete.util.files import replacing
from kbcomplete.util.folders import folder_in


def cached_result(
    home: Path, identity: object, compute: Callable[[Path], dict[str, Array]]
) -> dict[str, Array]:
    """Return the stored result for `identity`, or compute and store it.

    `identity` holds all that the result depends on, and can be written as JSON. `compute` is given
    a folder for its checkpoints.
    """
    name = name_for([version("kbcomplete"), identity])
    file = folder_in(home, "experiments") / f"{name}.npz"
    with suppress(OSError, EOFError, ValueError, zipfile.BadZipFile), np.load(file) as kept:
        return dict(kept)
    with checkpoint_folder(file.parent, name) as checkpoints:
        result = compute(checkpoints)
        with replacing(file) as draft, draft.open("wb") as output:
            np.savez_compressed(output, allow_pickle=False, **result)
    return result
