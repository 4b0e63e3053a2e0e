"""Define the `kbc` entry point, which finds the subcommands and reports their errors."""

import errno
import io
import logging
import signal
import sys
from importlib import import_module
from typing import Any

import click

from kbcomplete.errors import KbcError, not_utf8
from kbcomplete.util.plain_text import printable
from kbcomplete.util.progress import log
from kbcomplete.util.threads import idle_threads_sleeping

#: The commands, in the order of use. Each has a module of the same name that defines `command`.
COMMANDS = (
    *("demo", "load-conceptnet", "load", "unload", "relations", "inspect", "mine", "complete"),
    *(
        "propose",
        "candidates",
        "browse",
        "review",
        "audit",
        "accept",
        "reject",
        "show",
        "add",
        "remove",
    ),
    *("undo", "progress", "history", "runs", "withdraw", "export", "import-decisions", "predict"),
    *("score", "train", "models", "evaluate", "qa", "reproduce", "check-device", "db"),
)


class _Commands(click.Group):
    """A click group that imports commands on demand, and prints expected errors as messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(
            f"kbcomplete.cli.{cmd_name.replace('-', '_')}"
        ).command
        for one in (command, *getattr(command, "commands", {}).values()):
            one.short_help = (one.help or "").partition("\n")[0]  # click would cut it to one line
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with idle_threads_sleeping():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except UnicodeEncodeError as error:
            raise click.ClickException(printable(str(not_utf8(error)))) from error
        except KeyboardInterrupt as error:
            click.echo(printable(_notes(error)), err=True, nl=False)
            raise
        except (KbcError, OSError) as error:
            is_full = getattr(error, "errno", None) == errno.ENOSPC
            remedy = ". Free some space, and run the command again." * is_full
            raise click.ClickException(printable(f"{error}{remedy}{_notes(error)}")) from error


def _notes(error: BaseException) -> str:
    """Return what was added to an error on its way up, such as how far a batch had come."""
    return "".join(f"\n{note}" for note in getattr(error, "__notes__", ()))


class _AboveProgressBars(logging.Handler):
    """A log handler that prints to standard error without breaking progress bars."""

    def emit(self, record: logging.LogRecord) -> None:
        from tqdm import tqdm

        with tqdm.external_write_mode():
            click.echo(printable(record.getMessage()), err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="kbcomplete")
def main() -> None:
    """Mine the facts that ConceptNet lacks from captions, and review them in Neo4j Browser.

    \b
    kbc demo
    kbc load-conceptnet
    kbc mine --corpus captions.jsonl
    kbc browse
    kbc review --web
    kbc export facts.jsonl
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # a local code page lacks some captions' letters
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to remove half-written files
    log.handlers = [_AboveProgressBars()]
    log.setLevel(logging.INFO)
    log.propagate = False
