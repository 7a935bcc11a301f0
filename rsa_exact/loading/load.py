"""What the command line calls MODEL: a catalogue name, a .py file, a lexicon or a WebPPL program."""

from __future__ import annotations

import inspect
import numbers
import os
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, cast

from rsa_exact import catalogue
from rsa_exact.algebra.exact import Exact
from rsa_exact.algebra.literals import as_python, read_text
from rsa_exact.algebra.paper import PaperNumber, on_paper
from rsa_exact.distributions.containers import snapshot
from rsa_exact.distributions.functions import failure
from rsa_exact.distributions.labels import map_parts
from rsa_exact.loading.python_file import model_of
from rsa_exact.model.model import Model
from rsa_exact.query.answers import Source
from rsa_exact.query.together import Together
from rsa_exact.support.errors import RSAError, UnknownNameError, unknown
from rsa_exact.support.files import WORKBOOKS, FilePath, is_program


def load(model: FilePath | Source, /, **settings: Any) -> Any:
    """A Model, or for a .wppl file a Program. A setting is a keyword's or parameter's value, or a symbol.

    `others={"other": MODEL}` adds models, to be asked as `other.L1` and set as `other.cost`.
    """
    if isinstance(settings.get("others"), Mapping):
        others = settings.pop("others")
        if not others:
            return load(model, **settings)
        models = {"": model, **others}
        return Together({n: load(models[n], **own) for n, own in own_settings(models, settings).items()})
    if hasattr(model, "consult"):  # already loaded
        return cast(Source, model).subs(**settings) if settings else model
    if not isinstance(model, str | os.PathLike):
        raise RSAError(f"cannot load a {type(model).__name__}", "give a model, a catalogue name or a path")
    name, suffix = str(model), Path(model).suffix.lower()
    if name in catalogue.NAMES:
        return _build(catalogue.entry(name).model, settings, name)
    if suffix == ".py":
        with model_of(Path(model)) as found:
            return _build(found, settings, name)
    if is_lexicon(model):
        from rsa_exact.tables.lexicon import read_lexicon

        return _build(read_lexicon(model, settings.pop("columns", None)), settings, name)
    if is_program(model):
        from rsa_exact.webppl.program import load_program

        return load_program(model, **settings)
    error = unknown("model", name, catalogue.NAMES)
    raise UnknownNameError(error.message, f"{error.hint}; or a .py, .csv or .wppl file")


def settable(model: FilePath | Source, /, **settings: Any) -> list[str]:
    """The names of a model's keywords, or of a program's vars. A keyword need have no default."""
    name = "" if hasattr(model, "consult") else str(model)
    if name in catalogue.NAMES:
        return list(keywords_of(catalogue.entry(name).model))
    if name.lower().endswith(".py"):
        with model_of(Path(name)) as found:
            return list(keywords_of(found)) if callable(found) else []
    return load(model, **settings).settable() if is_program(name) else list(getattr(model, "keywords", ()))


def own_settings(models: Mapping[str, FilePath | Source], settings: Mapping[str, Any]) -> dict[str, Any]:
    """A number or a symbol is set in each model that has its name. Any other setting is the first model's."""
    own: dict[str, dict[str, Any]] = {name: {} for name in models}
    for name in list(models)[1:]:
        if not str(name).isidentifier():
            raise RSAError(f"cannot call a model {name!r}", "give it a name such as other")
    for key, value in settings.items():
        owner, _, setting = key.rpartition(".")
        if owner not in models:
            raise unknown("second model", owner, filter(None, models), f" in {key}")
        own[owner][setting] = value
    shared = {
        key: value
        for key, value in own[""].items()
        if isinstance(value, numbers.Number | Exact) or hasattr(value, "free_symbols")
    }
    needed = {name: _needed(model, own[name], shared) for name, model in models.items()}
    for key, value in shared.items():
        owners = [name for name, model in models.items() if _takes(model, needed[name] | {key: value})]
        if owners and "" not in owners:
            del own[""][key]
        for name in owners:
            own[name].setdefault(key, value)
    return own


def _needed(model: FilePath | Source, own: dict[str, Any], shared: dict[str, Any]) -> dict[str, Any]:
    """The settings that it may not load without, such as its columns, or a keyword that has no default."""
    private = {key: value for key, value in own.items() if key not in shared}
    keywords = settable(model, **private) if shared and not hasattr(model, "consult") else []
    return {key: shared[key] for key in keywords if key in shared} | private


def _takes(model: FilePath | Source, settings: Mapping[str, Any]) -> bool:
    try:
        load(model, **settings)
    except UnknownNameError:
        return False
    return True


def columns_for(models: Mapping[str, object], columns: Mapping[str, str]) -> dict[str, Any]:
    """The settings that give a command's columns to each lexicon among its models."""
    return {f"{name}.columns".lstrip("."): columns for name, model in models.items() if is_lexicon(model)}


def is_lexicon(model: object) -> bool:
    suffix = Path(model).suffix.lower() if isinstance(model, str | os.PathLike) else None
    return suffix in (".csv", ".tsv", ".txt", *WORKBOOKS)


def keywords_of(function: Callable[..., Any]) -> dict[str, Any]:
    """A model function's keywords, with their defaults."""
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p.default for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


def _build(source: Any, settings: Mapping[str, Any], name: str) -> Model:
    keywords = keywords_of(source) if callable(source) else {}
    given = {key: _keyword(key, settings.get(key, default), default) for key, default in keywords.items()}
    try:
        model = source(**given) if callable(source) else source
    except (Exception, SystemExit) as error:
        raise failure(error, "the model function") from error
    if not isinstance(model, Model):
        raise RSAError(
            f"the `model` of {name} gives {type(model).__name__}", "it must be, or return, a Model"
        )
    for key in given.keys() & model.context.domains.keys():
        model.context.setting(key, given[key])
    if given:
        model = model.replace(keywords={**model.keywords, **given})
    parameters = {key: value for key, value in settings.items() if key not in keywords}
    try:
        return model.subs(**parameters) if parameters else model
    except UnknownNameError:
        known = [*model.parameters, *model.settings, *keywords]
        for key in sorted(parameters.keys() - known):
            raise unknown("parameter or keyword", key, known, f" of {name}") from None
        raise


def _keyword(name: str, value: Any, default: Any) -> Any:
    """The value as the model function gets it. A number has its default's kind, and computes as on paper."""
    if value is inspect.Parameter.empty:
        raise RSAError(f"the model function has no default for {name}", f"add one, or --set {name}=...")
    if isinstance(value, str) and isinstance(default, bool) and value.lower() in ("true", "false"):
        return value.lower() == "true"
    if isinstance(value, str) and isinstance(default, numbers.Real | Decimal):
        if (number := read_text(value)) is None:
            raise RSAError(f"cannot set {name}: {value!r} is not a number", f"its default is {default}")
        value = as_python(number)
    paper = _on_paper(snapshot(value))
    if isinstance(paper, PaperNumber) and not isinstance(paper, int) and not isinstance(default, Fraction):
        return paper * 1.0
    return paper


def _on_paper(value: Any) -> Any:
    if type(value) is dict:
        return {key: _on_paper(item) for key, item in value.items()}
    return list(map(_on_paper, value)) if type(value) is list else map_parts(on_paper, value)
