"""Errors that a user can mend. Each message gives the cause and the remedy."""


class KbcError(Exception):
    """The root of every error that kbcomplete raises on purpose."""


class InputError(KbcError):
    """A file, address or setting cannot be used as given."""


class ServerError(KbcError):
    """Neo4j cannot be installed, started or reached."""


class GraphError(KbcError):
    """The database is not in a state for what was asked."""


class ConflictError(KbcError):
    """Some candidates were decided otherwise in the meantime. The other decisions are made."""


class ModelError(KbcError):
    """A model cannot be fetched, trained, read or run."""
