"""Pieces of Python's syntax tree. Names are generated, and the program's strings are only ever constants."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Sequence
from typing import Any

from rsa_exact.webppl.library import members
from rsa_exact.webppl.machine import Value
from rsa_exact.webppl.syntax import Tree

MACHINE = "machine"
LOAD, STORE = ast.Load(), ast.Store()


class Emitter:
    def __init__(self) -> None:
        self.counter = itertools.count()
        self.constants: dict[str, Value] = {"__builtins__": {}}
        self.symbols: dict[int, str] = {}  # of constants, by id
        self.out: list[ast.stmt] = []
        self.at: dict[str, Any] = {"lineno": 1, "col_offset": 0}

    def fresh(self) -> str:
        return f"v{next(self.counter)}"

    def locate(self, tree: Tree) -> None:
        self.at["lineno"] = tree.line

    def load(self, symbol: str) -> ast.Name:
        return ast.Name(symbol, LOAD, **self.at)

    def constant(self, value: object) -> ast.Name:
        if id(value) not in self.symbols:
            self.symbols[id(value)] = self.fresh()
            self.constants[self.symbols[id(value)]] = value
        return self.load(self.symbols[id(value)])

    def literal(self, value: Value) -> ast.expr:
        is_plain = value is None or type(value) in (str, int, bool)
        return ast.Constant(value, **self.at) if is_plain else self.constant(value)

    def call(self, function: object, *arguments: ast.expr) -> ast.expr:
        return ast.Call(self.constant(function), list(arguments), [], **self.at)

    def assign(self, symbol: str, value: ast.expr) -> None:
        self.out.append(ast.Assign([ast.Name(symbol, STORE, **self.at)], value, **self.at))

    def define(self, symbol: str, parameters: Sequence[str], body: list[ast.stmt], extra: str = "") -> None:
        """With `extra`, it takes any number of arguments, as a function of JavaScript does."""
        signature = ast.arguments(
            posonlyargs=[],
            args=[ast.arg(parameter, **self.at) for parameter in parameters],
            vararg=ast.arg(extra, **self.at) if extra else None,
            kwonlyargs=[],
            kw_defaults=[],
            defaults=[self.literal(None) for _ in parameters if extra],
        )
        self.out.append(ast.FunctionDef(symbol, signature, body, [], **self.at))

    def count_step(self) -> None:
        """machine.fuel -= 1; if machine.fuel < 0: machine.refuel()"""

        def field(name: str, use: ast.expr_context = LOAD) -> ast.Attribute:
            return ast.Attribute(self.load(MACHINE), name, use, **self.at)

        is_empty = ast.Compare(field("fuel"), [ast.Lt()], [self.literal(0)], **self.at)
        refuel = ast.Expr(ast.Call(field("refuel"), [], [], **self.at), **self.at)
        self.out.append(ast.AugAssign(field("fuel", STORE), ast.Sub(), self.literal(1), **self.at))
        self.out.append(ast.If(is_empty, [refuel], [], **self.at))

    def field(self, owner: ast.expr, key: ast.expr) -> ast.expr:
        """owner.get(key) if type(owner) is dict and type(key) is str else get(owner, key)"""
        slow = self.call(members.get, owner, key)
        test = self.is_a(owner, dict)
        if isinstance(key, ast.Name):
            test = ast.BoolOp(ast.And(), [test, self.is_a(key, str)], **self.at)
        elif not (isinstance(key, ast.Constant) and isinstance(key.value, str)):
            return slow
        quick = ast.Call(ast.Attribute(owner, "get", LOAD, **self.at), [key], [], **self.at)
        return ast.IfExp(test, quick, slow, **self.at)

    def is_a(self, value: ast.expr, kind: type) -> ast.expr:
        return ast.Compare(self.call(type, value), [ast.Is()], [self.constant(kind)], **self.at)
