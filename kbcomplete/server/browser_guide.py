"""Build the style, the guide and the ready-made queries for looking at candidates in Neo4j Browser.

No query decides anything. A query cannot know which edge is on screen, and what one click leaves in
a parameter may have changed by the next, so each query names what it shows in its own text.
"""

import html
import json
import shutil
import zipfile
from pathlib import Path
from string import Template

from kbcomplete.util.files import replacing
from kbcomplete.util.queries import query_text

_STYLE = Path(__file__).with_name("browser_style.json")
_GUIDE = Path(__file__).with_name("browser_guide.html")
_LAYOUT = Path(__file__).with_name("browser_layout.html")
_GUIDE_PATH, _INDEX_PATH = "browser/kbc-review.html", "browser/index.html"
#: These begin with a comment that is their title.
_QUERIES = (
    *("browser/best_pending", "browser/pending_list", "browser/pending_by_relation"),
    *("browser/around_concept", "browser/pending_by_run"),
    *("browser/candidate_evidence", "browser/candidate_paths"),
)
_TITLES = {"review/progress": "Progress", "candidates/runs": "List the runs"}


def ready_queries() -> dict[str, str]:
    """Return the Browser's ready-made queries by name. Each starts with its title in a comment."""
    titled = {name: f"// {title}\n{query_text(name)}" for name, title in _TITLES.items()}
    queries = {name: query_text(name) for name in _QUERIES} | titled
    return {Path(name).name: query for name, query in queries.items()}


def setup_commands() -> list[str]:
    """Return the Browser's commands that set up its pictures, without their leading colons."""
    # Otherwise it draws every edge among a result's concepts, rejected candidates too.
    return ["config autoComplete: false", _style_command()]


def _style_command() -> str:
    return f"style {json.dumps(json.loads(_STYLE.read_text()))}"


def post_connect_commands(web_root: str) -> str:
    """Return the commands that the Browser runs after the login, without their leading colons."""
    best_pending = " ".join(query_text("browser/best_pending").splitlines()[1:])
    return f"{_style_command()}; clear; guide {web_root}/{_GUIDE_PATH}; auto {best_pending}"


def add_guide(browser_jar: Path, copy: Path) -> None:
    """Copy the Browser's jar with the guide and a layout, as Neo4j serves no other files."""
    blocks = {name: _html_block(query) for name, query in ready_queries().items()}
    page = Template(_GUIDE.read_text(encoding="utf-8")).substitute(blocks)
    with replacing(copy) as scratch:
        shutil.copyfile(browser_jar, scratch)
        with zipfile.ZipFile(scratch, "a") as archive:
            index = archive.read(_INDEX_PATH).replace(b"</head>", _LAYOUT.read_bytes() + b"</head>")
            # Unlisting the old entry takes no time, where writing the archive again takes seconds.
            archive.filelist.remove(archive.NameToInfo.pop(_INDEX_PATH))
            archive.writestr(_INDEX_PATH, index)
            archive.writestr(_GUIDE_PATH, page.encode("ascii", "xmlcharrefreplace"))


def _html_block(query: str) -> str:
    """Render a query as a button with its title. One that begins with a name goes to the editor."""
    # The Browser strips what looks like an event handler, such as ` one = x`, from a guide.
    title, _, rest = html.escape(query).replace("=", "&#61;").removeprefix("// ").partition("\n")
    shown = f"<span hidden>// </span>{title}<span hidden>\n{rest}</span>"
    kind = " remove-play-icon" if rest.startswith("WITH &quot;") else ""
    return f'<pre class="code runnable{kind}">{shown}</pre>'


def write_favourites(file: Path) -> None:
    """Write the queries to a zip file, which Neo4j Browser imports if dropped on its page."""
    setup = "".join(f":{command};\n" for command in setup_commands())
    queries = {"setup": f"// Set up the pictures\n{setup}", **ready_queries()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, query in queries.items():
            archive.writestr(f"kbcomplete/{name}.cypher", query)
