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


def not_utf8(error: UnicodeEncodeError) -> InputError:
    """Explain a failure to encode text that came from a shell in another encoding."""
    near = error.object[max(0, error.start - 20) : error.end + 20]
    shown = near.encode(errors="backslashreplace").decode().replace("\\udc", "\\x")
    return InputError(f"The text '{shown}' is not UTF-8. Type or save it as UTF-8, and try again.")
