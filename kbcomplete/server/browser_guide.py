"""Build the style, the guide and the ready-made queries for reviewing in Neo4j Browser."""

import html
import json
import shutil
import zipfile
from pathlib import Path
from string import Template

from kbcomplete.util.files import replacing
from kbcomplete.util.identity import reviewer_name
from kbcomplete.util.queries import query_text

_STYLE = Path(__file__).with_name("browser_style.json")
_GUIDE = Path(__file__).with_name("browser_guide.html")
_GUIDE_PATH = "browser/kbc-review.html"
_TITLES = {
    "browser/best_pending": "Best pending",
    "review/progress": "Progress",
    "browser/candidate_evidence": "Its evidence",
    "browser/candidate_paths": "Its paths",
    "browser/pending_by_relation": "Pending of that relation",
    "browser/around_concept": "Around that concept",
    "candidates/runs": "List the runs",
    "browser/pending_by_run": "Pending of that run",
}


def ready_queries() -> dict[str, str]:
    """Return the Browser's ready-made queries by name.

    A query that runs as it is starts with a comment that gives its title. The others set
    parameters, and the reviewer edits them first.
    """
    reviewer = json.dumps(reviewer_name())
    best = (
        "MATCH ()-[c:CANDIDATE {status: 'pending'}]->() WITH c ORDER BY c.confidence DESC, c.key "
        f"LIMIT 1 RETURN c.key AS key, '' AS note, {reviewer} AS reviewer"
    )
    verdict = "[{{key: $key, status: '{}', note: nullIf($note, '')}}]".format
    last_batch = Template(query_text("review/last_batch")).safe_substitute(batch="null")
    return {
        **{Path(name).name: f"// {title}\n{query_text(name)}" for name, title in _TITLES.items()},
        "pick_best": f"// Pick the best pending\n:param [{{key, note, reviewer}}] => {{{best}}}",
        "accept": _decision_query("Accept it", verdict("accepted"), "[]"),
        "reject": _decision_query("Reject it", verdict("rejected"), "[]"),
        "undo": _decision_query("Undo my last decision", "[]", f"COLLECT {{\n{last_batch}}}"),
        "set_key": f':param {{key: "", note: "", reviewer: {reviewer}}}',
        "set_relation": ':param relation => "UsedFor"',
        "set_concept": ':param concept => "guitar"',
        "set_run": ':param run => ""',
    }


def _decision_query(title: str, verdicts: str, undo: str) -> str:
    """Return decide.cypher under a title, with Cypher expressions for its verdicts and undo."""
    given = {"verdicts": verdicts, "undo": undo, "batch": "randomUUID()"}
    return f"// {title}\n{Template(query_text('review/decide')).safe_substitute(given)}"


def style_command() -> str:
    """Return the Browser command that sets the graph's style, without its leading colon."""
    return f"style {json.dumps(json.loads(_STYLE.read_text()))}"


def post_connect_commands(web_root: str) -> str:
    """Return the commands that the Browser runs after the login, without their leading colons."""
    best_pending = " ".join(query_text("browser/best_pending").splitlines()[1:])
    return f"{style_command()}; clear; guide {web_root}/{_GUIDE_PATH}; auto {best_pending}"


def add_guide(browser_jar: Path, copy: Path) -> None:
    """Copy the Browser's jar and add the guide to the copy, as Neo4j serves no other files."""
    blocks = {name: _html_block(query) for name, query in ready_queries().items()}
    page = Template(_GUIDE.read_text(encoding="utf-8")).substitute(blocks)
    with replacing(copy) as scratch:
        shutil.copyfile(browser_jar, scratch)
        with zipfile.ZipFile(scratch, "a") as archive:
            archive.writestr(_GUIDE_PATH, page.encode("ascii", "xmlcharrefreplace"))


def _html_block(query: str) -> str:
    """Render a query as a clickable block of the guide. One with a title shows only its title."""
    # The Browser strips what looks like an event handler, such as ` one = x`, from a guide.
    escaped = html.escape(query).replace("=", "&#61;")
    if not query.startswith("// "):
        return f'<pre class="code runnable remove-play-icon">{escaped}</pre>'
    title, _, rest = escaped.removeprefix("// ").partition("\n")
    shown = f"<span hidden>// </span>{title}<span hidden>\n{rest}</span>"
    return f'<pre class="code runnable">{shown}</pre>'


def write_favourites(file: Path) -> None:
    """Write the queries to a zip file, which Neo4j Browser imports if dropped on its page."""
    queries = {"style": f"// Style the candidates\n:{style_command()}", **ready_queries()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, query in queries.items():
            archive.writestr(f"kbcomplete/{name}.cypher", query)
