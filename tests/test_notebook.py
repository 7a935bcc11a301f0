from pathlib import Path

import nbformat
from nbclient import NotebookClient

TUTORIAL = Path(__file__).parent.parent / "examples" / "tutorial.ipynb"
REFRESH = "run: jupyter execute --inplace examples/tutorial.ipynb"


def results(notebook):
    return [cell.outputs[-1]["data"] for cell in notebook.cells if cell.cell_type == "code"]


def test_the_tutorial_runs_and_is_stored_with_its_results(tmp_path):
    notebook = nbformat.read(TUTORIAL, as_version=4)
    stored = results(notebook)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = results(notebook)
    scope, number, table, steps, proof, checked, why, trend, figure, solved, floats, _, wrong, right = shown
    assert r"3^{\alpha}" in scope["text/latex"] and r"\frac" in table["text/latex"]
    assert number["text/plain"] == "8/13"
    assert "$L_{1}" in steps["text/markdown"]
    assert proof["text/markdown"].startswith("proved") and checked["text/plain"] == "'valid'"
    assert "'alpha'" in why["text/plain"]
    assert "1.81856" in trend["text/markdown"] and "image/png" in figure
    assert "p > (2**alpha + 3**alpha)/" in solved["text/plain"] and "[0.385, 0.615]" in floats["text/plain"]
    assert "missing-log" in wrong["text/markdown"] and right["text/markdown"].startswith("agrees")
    assert [data.keys() for data in stored] == [data.keys() for data in shown], REFRESH
    for before, now in zip(stored, shown):  # but for those whose last bits depend on the machine
        assert now in (figure, wrong, right) or before == now, REFRESH
