"""The rules that docs/architecture.md states."""

import ast
import os
import re
import subprocess
import sys

import pytest
from helpers import ROOT

PACKAGE = ROOT / "kbcomplete"
PAGE = (ROOT / "docs" / "architecture.md").read_text()
#: The page's table of folders, in which each may import only those above it.
LAYERS = re.findall(
    r"^\| `(\w+)(?:/|\.py)` \|", PAGE.partition("## Folders")[2].partition("\n## ")[0], re.M
)
SOURCES = [file for file in sorted(PACKAGE.rglob("*.py")) if file != PACKAGE / "__init__.py"]


def layer_of(file):
    return file.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imported_by(file):
    nodes = [
        one for one in ast.walk(ast.parse(file.read_text())) if isinstance(one, ast.ImportFrom)
    ]
    names = [f"{node.module}.{alias.name}" for node in nodes for alias in node.names]
    return [name for name in names if name.startswith("kbcomplete.")]


def test_imports_run_one_way():
    assert set(LAYERS) == set(map(layer_of, SOURCES))
    upward = [
        (file.name, name)
        for file in SOURCES
        for name in imported_by(file)
        if LAYERS.index(name.split(".")[1]) > LAYERS.index(layer_of(file))
    ]
    assert upward == []
    assert LAYERS[-2:] == ["reproduce", "cli"]


def test_all_cypher_runs_from_graph_and_every_query_is_used():
    running = {
        layer_of(file) for file in SOURCES if "kbcomplete.util.queries.cypher" in imported_by(file)
    }
    assert running == {"graph"}
    code = "".join(file.read_text() for file in SOURCES)
    names = [f"{file.parent.name}/{file.stem}" for file in (ROOT / "cypher").glob("*/*.cypher")]
    assert names and [name for name in names if f'"{name}"' not in code] == []


def test_the_page_names_files_that_exist():
    named = set(re.findall(r"[\w/]+(?:\.py\b|/(?=[`\s]))", PAGE))
    paths = [
        str(path) + "/" * path.is_dir()
        for top in ("kbcomplete", "cypher", "tests")
        for path in [ROOT / top, *(ROOT / top).rglob("*")]
    ]
    stored = {"neo4j/", "models/", "rankers/", "qa/", "experiments/"}
    assert [
        name for name in named - stored if not any(one.endswith(f"/{name}") for one in paths)
    ] == []


def test_importing_changes_no_environment_and_no_allocator():
    script = """
import ctypes, importlib, os, pkgutil
import sklearn, torch_geometric  # they set variables of their own
import kbcomplete
before, opened, open_library = dict(os.environ), [], ctypes.CDLL.__getattr__
ctypes.CDLL.__getattr__ = lambda library, name: opened.append(name) or open_library(library, name)
for module in pkgutil.walk_packages(kbcomplete.__path__, "kbcomplete."):
    importlib.import_module(module.name)
assert dict(os.environ) == before and "mallopt" not in opened
"""
    tuned = ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY")
    clean = {name: value for name, value in os.environ.items() if name not in tuned}
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], env=clean, check=True)


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_the_docs_link_to_what_exists(page):
    for target, _, anchor in re.findall(r"\]\((?!http)([^)#]*)(#([^)]*))?\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings
            ]
