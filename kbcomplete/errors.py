"""Define the errors that a user can fix. Each message gives the cause and the remedy."""


class KbcError(Exception):
    """The root of every error that kbcomplete raises on purpose."""


class InputError(KbcError):
    """A file, address or setting cannot be used as given."""


class ServerError(KbcError):
    """Neo4j cannot be installed, started or reached."""


class GraphError(KbcError):
    """The state of the database does not allow the requested operation."""


class ConflictError(KbcError):
    """Some candidates were decided differently in the meantime. The rest of the batch was saved."""

    #: The id of that batch, if it changed anything, and the keys that it changed.
    batch: str | None = None
    changed: tuple[str, ...] = ()


class ModelError(KbcError):
    """A model cannot be fetched, trained, read or run."""


def not_utf8(error: UnicodeEncodeError) -> InputError:
    """Return an error that shows the offending text from a shell that does not use UTF-8."""
    near = error.object[max(0, error.start - 20) : error.end + 20]
    shown = near.encode(errors="backslashreplace").decode().replace("\\udc", "\\x")
    return InputError(f"The text '{shown}' is not UTF-8. Type or save it as UTF-8, and try again.")
