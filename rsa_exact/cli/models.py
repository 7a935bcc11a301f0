from __future__ import annotations

import shlex
from typing import Any

import click

from rsa_exact import catalogue
from rsa_exact.cli import options
from rsa_exact.cli.terminal import show
from rsa_exact.distributions.labels import label_json, label_text, quoted
from rsa_exact.loading.load import keywords_of, load
from rsa_exact.render.answers import as_csv
from rsa_exact.render.document import Document
from rsa_exact.support.errors import unknown


@click.command("models")
@click.argument("name", required=False)
@options.format_option(*options.FOR_PEOPLE, "json", "csv")
def command(name: str | None, format: str) -> None:
    """List the catalogue, or describe one of its models.

    \b
    Example:
      rsa-exact models scope
    """
    if name is not None and name not in catalogue.NAMES:
        raise unknown("model", name, catalogue.NAMES)
    if format == "json":
        show(_facts(name) if name else {"models": [{"name": x, "about": about} for x, about in _listing()]})
        return
    header, *rows = _described(name) if name else [["model", "about"], *_listing()]
    show(as_csv([header, *rows]) if format == "csv" else Document().table(header, rows).render(format))


def _listing() -> list[list[str]]:
    return [[name, catalogue.entry(name).about] for name in catalogue.NAMES]


def _facts(name: str) -> dict[str, Any]:
    entry, priors = catalogue.entry(name), load(name).priors
    values = {variable: [*map(label_json, labels)] for variable, labels in priors.joint.values.items()}
    return {
        "name": name,
        "about": entry.about,
        "source": entry.source,
        "world": {variable: values[variable] for variable in priors.world},
        "latents": {variable: values[variable] for variable in priors.latents},
        "utterances": [*map(label_json, priors.values["utterance"])],
        "keywords": {key: label_json(default) for key, default in keywords_of(entry.model).items()},
        "settings": {key: label_json(value) for key, value in entry.settings.items()},
        "query": entry.query,
    }


def _described(name: str) -> list[list[str]]:
    facts = _facts(name)
    keywords = ", ".join(f"{key}={label_text(value)}" for key, value in facts["keywords"].items())
    settings = " ".join(f"--set {key}={label_text(value)}" for key, value in facts["settings"].items())
    return [
        [name, facts["about"]],
        ["source", facts["source"]],
        *([kind, f"{x}: {_listed(facts[kind][x])}"] for kind in ("world", "latents") for x in facts[kind]),
        ["utterances", _listed(facts["utterances"])],
        ["keywords", keywords or "none"],
        ["its settings", settings],
        ["try", f"rsa-exact derive {name} {shlex.quote(facts['query'])}"],
    ]


def _listed(labels: list[Any]) -> str:
    words = [*map(quoted, labels)]
    return ", ".join(words if len(words) <= 10 else [*words[:4], "...", f"{words[-1]} ({len(words)} values)"])
