from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parent.parent


def test_the_tutorial_runs_and_shows_typeset_results(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "tutorial.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [cell.outputs[-1]["data"] for cell in notebook.cells if cell.cell_type == "code"]
    scope, number, table, steps, proof, checked, trend, figure, _, wrong, right = shown
    assert r"3^{\alpha}" in scope["text/latex"] and r"\frac" in table["text/latex"]
    assert number["text/plain"] == "8/13"
    assert "$L_{1}" in steps["text/markdown"]
    assert proof["text/markdown"].startswith("proved") and checked["text/plain"] == "'valid'"
    assert "1.81856" in trend["text/markdown"] and "image/png" in figure
    assert "missing-log" in wrong["text/markdown"] and right["text/markdown"].startswith("agrees")
