import ast
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "rsa_exact"
LAYERS = """
    errors limits progress files algebra grid labels space functions context cells render table distribution
    query model
    catalogue lexicon webppl loading claims checking proving verifying testing cli __main__ __init__
"""


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_a_module_imports_only_from_its_own_layer_and_earlier_ones():
    rank = LAYERS.split().index
    upward = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in PACKAGE.rglob("*.py")
        for name in imports(path)
        if name.startswith("rsa_exact.")
        and name != "rsa_exact.__version__"
        and rank(name.split(".")[1]) > rank(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    ]
    assert not upward
