"""What a reviewer finds in Neo4j Browser: a style, a guide and ready queries."""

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
    """By name. One that starts with a comment has its title there; the others are to be edited."""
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
        "accept": _deciding("Accept it", verdict("accepted"), "[]"),
        "reject": _deciding("Reject it", verdict("rejected"), "[]"),
        "undo": _deciding("Undo my last decision", "[]", f"COLLECT {{\n{last_batch}}}"),
        "set_key": f':param {{key: "", note: "", reviewer: {reviewer}}}',
        "set_relation": ':param relation => "UsedFor"',
        "set_concept": ':param concept => "guitar"',
        "set_run": ':param run => ""',
    }


def _deciding(title: str, verdicts: str, undo: str) -> str:
    given = {"verdicts": verdicts, "undo": undo, "batch": "randomUUID()"}
    return f"// {title}\n{Template(query_text('review/decide')).safe_substitute(given)}"


def style_command() -> str:
    return f"style {json.dumps(json.loads(_STYLE.read_text()))}"


def greeting(web_root: str) -> str:
    """The commands that the Browser runs after the login, without their colons."""
    picture = " ".join(query_text("browser/best_pending").splitlines()[1:])
    return f"{style_command()}; clear; guide {web_root}/{_GUIDE_PATH}; auto {picture}"


def add_guide(browser_jar: Path, copy: Path) -> None:
    """Neo4j serves no files but those in the Browser's archive, so the guide joins a copy of it."""
    blocks = {name: _block(query) for name, query in ready_queries().items()}
    page = Template(_GUIDE.read_text(encoding="utf-8")).substitute(blocks)
    with replacing(copy) as scratch:
        shutil.copyfile(browser_jar, scratch)
        with zipfile.ZipFile(scratch, "a") as archive:
            archive.writestr(_GUIDE_PATH, page.encode("ascii", "xmlcharrefreplace"))


def _block(query: str) -> str:
    # The Browser strips what looks like an event handler, such as ` one = x`, from a guide.
    escaped = html.escape(query).replace("=", "&#61;")
    if not query.startswith("// "):
        return f'<pre class="code runnable remove-play-icon">{escaped}</pre>'
    title, _, rest = escaped.removeprefix("// ").partition("\n")
    shown = f"<span hidden>// </span>{title}<span hidden>\n{rest}</span>"
    return f'<pre class="code runnable">{shown}</pre>'


def write_favourites(file: Path) -> None:
    """A zip that any Neo4j Browser takes as favourites when it is dropped on the page."""
    queries = {"style": f"// Style the candidates\n:{style_command()}", **ready_queries()}
    with zipfile.ZipFile(file, "w") as archive:
        for name, query in queries.items():
            archive.writestr(f"kbcomplete/{name}.cypher", query)
