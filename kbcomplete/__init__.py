"""Mine the commonsense facts that ConceptNet lacks from captions, and review them in Neo4j.

The public names are listed in __init__.pyi. Each is imported on first use, so importing the package
does not load torch.
"""

import lazy_loader

from kbcomplete.util.garbage import collector_paused as _collector_paused
from kbcomplete.util.threads import idle_threads_sleeping as _idle_threads_sleeping

_import_name, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    with _idle_threads_sleeping(), _collector_paused():
        # The name is kept, as pausing the collector at every use could keep it from ever running.
        globals()[name] = _import_name(name)
    return globals()[name]
