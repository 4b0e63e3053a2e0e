"""Mine the commonsense facts that ConceptNet lacks from captions, and review them in Neo4j.

The public names stand in __init__.pyi. Each is imported when first used, so that importing the
package loads no torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
