"""One HTML file, of prose and of queries or claims with sliders. Several of them link up as a static site."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from importlib import resources
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import urlsplit

from rsa_exact.exporter.language import Language
from rsa_exact.render.document import Document, Result
from rsa_exact.render.notations.html import as_html
from rsa_exact.render.typed import typed, typed_settings
from rsa_exact.support import files
from rsa_exact.support.errors import RSAError

Links: TypeAlias = Mapping[str, str]  # from the text that is shown to the address

_SCRIPTS = ("formulas.js", "drawing.js", "panels.js", "curves.js", "page.js")
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'"


class Folded(NamedTuple):
    """A document that stays hidden until its title is clicked, such as the key to an exercise."""

    title: str
    document: Document


@dataclass(frozen=True, repr=False)
class Exploration(Result):
    """A query or a claim with its sliders. A notebook shows it as a page."""

    text: str
    verdict: str | None  # of a claim
    ranges: list[str]  # of a claim
    fixed: Mapping[str, str]
    document: Document  # the closed form, or the verdict with its reason
    asides: list[Folded]
    data: dict[str, Any]  # for page.js
    functions: list[str]  # in JavaScript

    def html(self) -> str:
        return Page(self.text, self, has_heading=False).html()

    def json(self) -> dict[str, Any]:
        sliders = {x["name"]: {end: x[end] for end in ("low", "high", "start")} for x in self.data["sliders"]}
        return {"text": self.text, "verdict": self.verdict, "sliders": sliders}

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{escape(self.html())}" style="width: 100%; height: 80vh; border: 0"></iframe>'
        )


class Page:
    """A part is prose, folded prose, an exploration, or a list of links. `links` go at the top."""

    def __init__(
        self,
        title: str,
        *parts: Document | Folded | Exploration | Links,
        links: Links | None = None,
        has_heading: bool = True,
    ) -> None:
        self.title, self.parts, self.links, self.has_heading = title, parts, links, has_heading

    def html(self) -> str:
        explorations = [part for part in self.parts if isinstance(part, Exploration)]
        body = [
            *([f"<nav>{_links(self.links)}</nav>"] if self.links else []),
            "<main>",
            *([f"<h1>{as_html(self.title)}</h1>"] if self.has_heading else []),
            *(_part(part, level=1 + self.has_heading) for part in self.parts),
            "</main>",
        ]
        scripts = list(map(_asset, _SCRIPTS if explorations else _SCRIPTS[:1]))
        for number, part in enumerate(explorations):
            data, functions = Language("js").literal(part.data), ", ".join(part.functions)
            scripts.append(f"explore({number}, {data}, [\n{functions}]);")
        body += ["<script>", *scripts, "</script>"]
        head = [
            '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{as_html(self.title)}</title>\n<style>\n{_asset('page.css')}</style>",
        ]
        return "\n".join([*head, *body, "</html>\n"])

    def save(self, path: files.FilePath) -> None:
        files.write(path, self.html().encode())


def _part(part: Document | Folded | Exploration | Links, level: int) -> str:
    if isinstance(part, Document):
        return f'<div class="prose">\n{part.html(level)}\n</div>'
    if isinstance(part, Folded):
        return f"<details><summary>{as_html(part.title)}</summary>{_part(part.document, level + 1)}</details>"
    if not isinstance(part, Exploration):
        return _links(part)
    badge = f'<strong class="verdict {part.verdict}">{part.verdict}</strong> ' if part.verdict else ""
    ranges = [as_html(typed(text)) for text in part.ranges]
    conditions = ", ".join(filter(None, [*ranges, as_html(*typed_settings(part.fixed))]))
    title = {None: "The formula", "proved": "The proof"}.get(part.verdict, "The verdict")
    return f"""<section class="exploration">
<header><h{level}>{as_html(typed(part.text))}</h{level}><p>{badge}{conditions}</p></header>
<form class="sliders"></form><p class="warning" role="status"></p><div class="figures"></div>
<noscript>The sliders need JavaScript.</noscript>
<h{level + 1}>{title}</h{level + 1}>
{_part(part.document, level + 2)}{"".join(_part(aside, level + 1) for aside in part.asides)}
</section>"""


def _links(links: Links) -> str:
    for address in links.values():
        if urlsplit(address.strip()).scheme not in ("", "http", "https"):
            raise RSAError(f"cannot link to {address}", "give a relative path, or an address on the web")
    items = (f'<li><a href="{escape(address)}">{as_html(text)}</a></li>' for text, address in links.items())
    return f'<ul class="links">{"".join(items)}</ul>'


def _asset(name: str) -> str:
    return (resources.files(__package__) / name).read_text(encoding="utf-8")
