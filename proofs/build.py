"""Regenerates the course: python proofs/build.py [PAGE.md ...]

On each page, what stands between `<!-- rsa-exact ARGUMENTS -->` and `<!-- end -->` is that command's
output. The commands run in this folder, and write the figures and certificates too.
"""

import contextlib
import io
import re
import shlex
import sys
from pathlib import Path

from rsa_exact.cli import run

FOLDER = Path(__file__).resolve().parent
PAGES = sorted(FOLDER.glob("[0-9]*.md"))
BLOCK = re.compile(r"<!-- rsa-exact (.+?) -->\n.*?<!-- end -->", re.DOTALL)


def generated(match):
    line, words = match[1], shlex.split(match[1])
    output = io.StringIO()
    with contextlib.redirect_stdout(output):
        status = run(words if words[0] == "plot" else [*words, "--format", "markdown"])
    if status > (0 if "--certificate" in words else 1):
        raise RuntimeError(f"rsa-exact {line} exited with {status}")
    body = re.sub(r"^## ", "#### ", output.getvalue().strip(), flags=re.MULTILINE)
    body = re.sub(r"\A(proved.*|refuted)", r"**\1**", body)
    if words[0] == "plot":
        body = f"![The plot of this command]({words[words.index('--out') + 1]})"
    if "--steps" in words:
        body = f"<details><summary>The derivation, step by step</summary>\n\n{body}\n\n</details>"
    if "--certificate" in words:
        body += f"\n\n[The certificate]({words[words.index('--certificate') + 1]})"
    return f"<!-- rsa-exact {line} -->\n```sh\nrsa-exact {line}\n```\n\n{body}\n<!-- end -->"


def rebuilt(page):
    """The page's text with fresh output. Files are written under the page's folder."""
    with contextlib.chdir(page.parent):
        return BLOCK.sub(generated, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]] or PAGES:
        page.write_text(rebuilt(page), encoding="utf-8")
