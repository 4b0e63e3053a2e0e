import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def outputs(name):
    notebook = nbformat.read(NOTEBOOKS / name, 4)
    NotebookClient(notebook, timeout=600).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


@pytest.mark.long
def test_both_notebooks_run(new_home, demo, monkeypatch):
    home = new_home("user/demo")
    shutil.copytree(demo.home / "models", home / "models")
    monkeypatch.setenv("KBC_HOME", str(home.parent))

    printed = "".join(output.get("text", "") for output in outputs("own_model.ipynb"))
    assert float(re.search(r"held-out AUC: (.*)", printed)[1]) > 0.6

    shown = [output.get("data", {}) for output in outputs("tour.ipynb")]
    assert any("image/png" in data for data in shown)
    assert re.search(r"banjo +UsedFor +music", shown[-1]["text/plain"])
    assert (home / "password").read_text() not in str(shown)
