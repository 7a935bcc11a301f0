"""A whole file of code for a query: what it says of itself, its rows, its helpers and its two functions."""

from __future__ import annotations

import re
from typing import Any

from rsa_exact.distributions.labels import label_json
from rsa_exact.equations.logspace import Lowering
from rsa_exact.equations.system import System
from rsa_exact.exporter.language import Language, Names
from rsa_exact.exporter.printer import CodePrinter
from rsa_exact.support import quotas
from rsa_exact.support.errors import RSAError, shorten

_PUBLIC = ("predict", "log_predict")
_MOST_GUARDS = 5  # that a comment lists


class Module:
    """`name` keeps the functions of several files apart, in a language that has no modules."""

    def __init__(self, system: System, language: Language, name: str = "rsa") -> None:
        if not re.fullmatch("[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", name) or name in language.reserved:
            raise RSAError(
                f"{name!r} cannot name the code", "use letters and digits that are no reserved word"
            )
        self.system, self.language, self.name = system, language, name
        self.own = {word: language("own", name=name, word=word) for word in [*language.helpers, *_PUBLIC]}
        lowering = Lowering(system.context.signed())
        form = lowering.form(system.answer)
        self.is_log = form.is_weight and bool(form.log)
        root = lowering.logarithm(form) if self.is_log else lowering.linear(form)
        self.printer = CodePrinter(system, root, language, Names({*language.reserved, *self.own.values()}))

    def functions(self) -> str:
        """The code itself, which has none of the model's text."""
        spell, printer = self.language, self.printer
        parameters = list(printer.parameters.values())
        main, other, inverse = (*_PUBLIC[::-1], "exp") if self.is_log else (*_PUBLIC, "log")
        code = spell(
            "functions",
            main=main,
            other=other,
            inverse=spell.templates.get(inverse, inverse),
            parameters=", ".join(spell("parameter", name=name) for name in parameters),
            arguments=", ".join(parameters),
            received="\n".join(spell("received", name=name, rank=printer.code.rank) for name in parameters),
            axes=", ".join(printer.code.axes.values()) or "_",
            dimensions=", ".join(map(str, range(-printer.code.rank, 0))),
            constants="\n".join(printer.constants),
            body="\n".join(printer.body),
            answer=printer.answer,
        )
        called, helpers = set(re.findall(r"(\w+)\(", code)), list[str]()
        for word, helper in reversed(spell.helpers.items()):  # each calls only those before it
            if word in called:
                called.update(re.findall(r"(\w+)\(", helper))
                helpers.insert(0, helper.rstrip())
        code = spell.templates["gap"].join([*helpers, code])
        return re.sub(r"\w+(?=\()", lambda word: self.own.get(word[0], word[0]), code)

    def file(self, template: str = "file") -> str:
        spell, system = self.language, self.system
        quotas.require(system.size, quotas.EXPORTED_CELLS, "exported rows", "fix a value after the bar")
        renamed = {name: ours for name, ours in self.printer.parameters.items() if name != ours}
        alias = spell("renamed", names=spell.literal(renamed)) if renamed else ""
        about = "\n".join(spell("comment", text=line) for line in self._about())
        rows = self._rows() if "$rows" in spell.templates[template] else ""
        parts = {"about": about, "rows": rows, "functions": self.functions(), "renamed": alias}
        return spell(template, name=self.name, count=system.size, **parts) + "\n"

    def _about(self) -> list[str]:
        system, printer = self.system, self.printer
        lines = [f"Query: {_remark(system.title)}"]
        for name, ours in printer.parameters.items():
            was = f", which is {_remark(name)}," * (name != ours)
            lines.append(f"Parameter {ours}{was} lies in {system.context.domain(name)}.")
        assumed = [guard for guard in system.context.guards.values() if guard.positive]
        lines += [f"It assumes that {_remark(guard.what)} is positive." for guard in assumed[:_MOST_GUARDS]]
        for axis, ours in printer.code.axes.items():
            if axis.name:
                lines.append(f"{ours}: {shorten(_remark(list(map(label_json, axis.labels[:50]))), 90)}")
        return lines

    def _rows(self) -> str:
        spell, rows = self.language, rows_of(self.system)
        if "column" in spell.templates:
            columns = {name: ", ".join(spell.literal(row[name]) for row in rows) for name in rows[0]}
            return ",\n".join(spell("column", name=spell.literal(n), values=v) for n, v in columns.items())
        return "\n".join(spell("row", number=n, row=spell.literal(row)) for n, row in enumerate(rows, 1))


def rows_of(system: System) -> list[dict[str, Any]]:
    """The `values` of derive's JSON."""
    return [dict(zip(system.given + system.variables, map(label_json, key))) for key in system.keys()]  # noqa: SIM118


def _remark(value: object) -> str:
    """Quoted, so that it stays inside a comment."""
    return Language("js").literal(value)
