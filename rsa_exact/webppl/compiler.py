"""From a program's tree to Python code, once.

The code is built as a syntax tree, never as text. Its names are generated, the program's own strings are
constants, and it runs with no builtins: it can reach only what `Compiler.constant` hands it.

Scopes follow WebPPL's: a `var` is seen throughout the stretch between two joints (see syntax.JOINTS).
After a call that may draw, the rest of the function is a nested function, which a `Choice` can resume.
"""

from __future__ import annotations

import ast
import warnings
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from rsa_exact.support.errors import LimitError, RSAError
from rsa_exact.webppl import library, quotas
from rsa_exact.webppl.analysis import Analysis, cached_function
from rsa_exact.webppl.caching import memoised
from rsa_exact.webppl.conversions import truthy
from rsa_exact.webppl.emitter import LOAD, STORE, Emitter
from rsa_exact.webppl.library import lists, members, showing
from rsa_exact.webppl.library.natives import JavaScriptFunction
from rsa_exact.webppl.machine import FILE, UNDEFINED, Choice, ProgramError, Value
from rsa_exact.webppl.operators import BINARY, UNARY
from rsa_exact.webppl.syntax import JOINTS, Tree
from rsa_exact.webppl.values import in_key_order

RESULT = "result"
_BINARY = BINARY | {"in": members.is_in}
_ACCESSES = {"member": members.get, "method": members.invoke, "store": members.put}
_NEGATED = {"!=": "==", "!==": "==="}
_BOOLEAN = {"==", "===", "<", "<=", ">", ">=", "!", "in", *_NEGATED}
_INFERRING = {"Infer", "Enumerate", "marginalize"}


class Variable:
    def __init__(self, symbol: str, set_at: int = 0) -> None:
        self.symbol = symbol
        self.set_at = set_at  # how many names had been read before it was first set
        self.writers: list[int] = []  # the top-level statements that set it, if it is at the top level


class LexicalScope:
    def __init__(self, outer: LexicalScope | None, body: list[ast.stmt] | None = None) -> None:
        """With a body, it begins a Python function. Otherwise its variables go into the outer one's."""
        self.outer = outer
        self.body: list[ast.stmt] | None = outer.body if outer and body is None else body
        self.resumptions: int = outer.resumptions if outer else 0  # functions that go on after a draw
        self.variables: dict[str, Variable] = {}

    def holder(self, name: str) -> LexicalScope | None:
        scope: LexicalScope | None = self
        while scope and name not in scope.variables:
            scope = scope.outer
        return scope


class _Target(NamedTuple):
    """Where a value goes: it is returned, put into a variable, or passed on to the rest of the function."""

    variable: str = ""
    rest: str = ""


_RETURN = _Target()


class Compiler(Emitter):
    """The code of each top-level statement. The settings replace the values of top-level vars."""

    def __init__(self, program: Tree, analysis: Analysis, settings: Mapping[str, Value]) -> None:
        super().__init__()
        self.analysis = analysis
        self.reads: list[tuple[ast.Name, str, LexicalScope, int, bool]] = []
        self.worked_out: dict[Tree, str] = {}
        self.titles: dict[Tree | None, str] = {}
        self.first_scope = self.scope = LexicalScope(None)

        bodies: list[list[ast.stmt]] = [[] for _ in program.parts]
        for self.statement, tree in enumerate(program.parts):
            self.out = bodies[self.statement]
            if tree.kind == "var" and tree.value in settings:
                if tree.parts[0].has_joint:
                    self.scope = LexicalScope(self.scope)
                self.assign(self.declare(tree.value), self.literal(settings[tree.value]))
            elif tree is program.parts[-1] and tree.kind != "var":
                self.branch(tree, _Target(RESULT))
            else:
                self.step(tree)
        self.needs: list[set[int]] = [set() for _ in bodies]  # the statements that set what each mentions
        self.resolve()
        with warnings.catch_warnings(action="ignore", category=SyntaxWarning):  # as on a call of a number
            self.codes = [compile(ast.Module(body, []), FILE, "exec", dont_inherit=True) for body in bodies]

    # Names

    def declare(self, name: str) -> str:
        variable = self.scope.variables.setdefault(name, Variable(self.fresh(), len(self.reads)))
        if self.scope.body is None:
            variable.writers.append(self.statement)
            self.constants[variable.symbol] = (
                library.NAMES.get(name) if self.scope is self.first_scope else None
            )
        return variable.symbol

    def read(self, name: str, may_be_undefined: bool = False) -> ast.expr:
        if name == "globalStore":
            return self.call(members.store)
        self.reads.append((node := self.load(""), name, self.scope, self.statement, may_be_undefined))
        return node

    def resolve(self) -> None:
        """Give each name that was read its symbol, now that all scopes are complete."""
        for order, (node, name, scope, statement, may_be_undefined) in enumerate(self.reads):
            if (name in self.analysis.declared or name == "arguments") and (holder := scope.holder(name)):
                variable = holder.variables[name]
                node.id = variable.symbol
                self.needs[statement].update(variable.writers)
                if holder.body is not None and order < variable.set_at:
                    variable.set_at, self.out = 0, []
                    self.assign(variable.symbol, self.literal(None))
                    holder.body[:0] = self.out
            elif name in library.NAMES or may_be_undefined:
                node.id = self.constant(library.lookup(name, self.first_scope.variables)).id
            else:
                node.id = UNDEFINED + name

    # Statements

    def block(self, statements: Sequence[Tree], target: _Target) -> None:
        for statement in statements[:-1]:
            self.step(statement)
        self.deliver(statements[-1] if statements else Tree("literal", self.at["lineno"]), target)

    def step(self, tree: Tree, is_joint: bool = False) -> None:
        """A statement whose value is not used."""
        name, value = (tree.value, tree.parts[0]) if tree.kind == "var" else (None, tree)
        _refuse_bare_store(value)
        self.titles[cached_function(value) or value] = name or ""
        if shows_a_draw := self.analysis.only_shows(value) and self.analysis.may_draw(value):
            self.assign(saved := self.fresh(), self.call(showing.before_showing))
        if is_joint or value.kind in JOINTS or value.kind == "return":
            self.joint(value, name)
        else:
            expression = self.value(value)
            self.assign(self.declare(name) if name else self.fresh(), expression)
        if shows_a_draw:
            self.assign(self.fresh(), self.call(showing.after_showing, self.load(saved)))

    def joint(self, tree: Tree, name: str | None = None) -> str:
        """Work out the tree, and go on in a new scope in which a variable has its value."""
        outer, symbol = self.scope, self.fresh()
        if outer.body is not None and self.analysis.may_draw(tree):
            rest, body = self.fresh(), list[ast.stmt]()
            if outer.resumptions == quotas.NESTING:
                cause = f"a function has more than {quotas.NESTING:,} calls that may draw"
                raise ProgramError(LimitError(cause, "use map over an array of data"), tree.line)
            self.define(rest, [symbol], body)
            self.deliver(tree, _Target(rest=rest))
            self.out, self.scope = body, LexicalScope(outer, body)
            self.scope.resumptions += 1
        else:
            self.deliver(tree, _Target(symbol))
            self.scope = LexicalScope(outer)
        if name:
            self.scope.variables[name] = Variable(symbol)
            self.declare(name)
        return symbol

    def deliver(self, tree: Tree, target: _Target) -> None:
        """Work out the tree, and send its value to the target."""
        parts = tree.parts
        _refuse_bare_store(tree)
        if tree.kind == "call" and (mapped := self.analysis.mapped_expression(tree)):
            self.send(self.comprehension(*mapped, self.value(parts[2]), tree), target)
        elif tree.kind == "call":
            for part in parts:
                self.prepare(part)
            function, *arguments = self.atoms(parts, tree)
            self.send(ast.Call(function, arguments, [], **self.at), target, self.analysis.call_may_draw(tree))
        elif tree.kind == "conditional":
            self.prepare(parts[0])
            self.fork(self.truth(parts[0]), parts[1], parts[2], target)
        elif tree.kind == "logical":
            known = Tree("known", tree.line)
            self.assign(self.worked_out.setdefault(known, self.fresh()), self.value(parts[0]))
            test = self.atom(known) if _is_boolean(parts[0]) else self.truth(known)
            self.fork(test, *((parts[1], known) if tree.value == "&&" else (known, parts[1])), target)
        elif tree.kind == "block":
            self.block(parts, target)
        elif tree.kind == "return":
            if self.scope.body is None:
                self.send(self.call(members.stray_return), target)
            else:
                self.deliver(parts[0], _RETURN)
        elif tree.kind == "var":
            self.step(tree)
            self.send(self.literal(None), target)
        else:
            self.send(self.value(tree), target)

    def fork(self, test: ast.expr, then: Tree, otherwise: Tree, target: _Target) -> None:
        statement = ast.If(test, [], [], **self.at)
        (out := self.out).append(statement)
        for self.out, tree in ((statement.body, then), (statement.orelse, otherwise)):
            self.branch(tree, target)
        self.out = out

    def branch(self, tree: Tree, target: _Target) -> None:
        outer = self.scope
        self.scope = LexicalScope(outer)
        if tree.kind == "block" and len(tree.parts) > 1:
            first = tree.parts[0]
            self.step(first, is_joint=first.kind == "var" and not first.has_joint)
            self.block(tree.parts[1:], target)
        else:
            self.deliver(tree, target)
        self.scope = outer

    def send(self, value: ast.expr, target: _Target, may_draw: bool = False) -> None:
        if target.variable:
            return self.assign(target.variable, value)
        if target.rest and may_draw:
            self.assign(result := self.fresh(), value)
            waits = self.is_a(self.load(result), Choice)
            later = self.call(Choice.then, self.load(result), self.load(target.rest))
            now = ast.Call(self.load(target.rest), [self.load(result)], [], **self.at)
            value = ast.IfExp(waits, later, now, **self.at)
        elif target.rest:
            value = ast.Call(self.load(target.rest), [value], [], **self.at)
        self.out.append(ast.Return(value, **self.at))

    # Expressions

    def value(self, tree: Tree) -> ast.expr:
        self.prepare(tree)
        return self.atom(tree)

    def prepare(self, tree: Tree) -> None:
        """Work out the joints in an expression, from left to right. WebPPL does the rest after them."""
        if tree.kind in JOINTS:
            self.worked_out[tree] = self.joint(tree)
        elif tree.has_joint:
            for part in tree.parts:
                self.prepare(part)

    def atom(self, tree: Tree) -> ast.expr:
        """The Python expression for a tree that has been prepared."""
        if tree in self.worked_out:
            return self.load(self.worked_out[tree])
        self.locate(tree)
        match tree.kind:
            case "literal":
                return self.literal(tree.value)
            case "name":
                return self.read(tree.value)
            case "function":
                return self.function(tree)
            case "unary":
                return self.unary(tree.value, tree.parts[0])
            case "method" if function := self.library_method(*tree.parts[:2]):
                return self.call(function.run, *self.atoms(tree.parts[2:], tree))
        parts = self.atoms(tree.parts, tree)
        match tree.kind:
            case "array":
                return ast.List(parts, LOAD, **self.at)
            case "object":
                fields = in_key_order(dict(zip(tree.value, parts)))
                return ast.Dict([self.literal(name) for name in fields], list(fields.values()), **self.at)
            case "binary":
                result = self.call(_BINARY[_NEGATED.get(tree.value, tree.value)], *parts)
                return ast.UnaryOp(ast.Not(), result, **self.at) if tree.value in _NEGATED else result
            case "method" if len(parts) == 3 and tree.parts[1].is_text("score"):
                return self.call(members.score, parts[0], parts[2])
            case "member" if self.scope.body is not None and tree.parts[0].kind == "name":
                return self.field(*parts)
        return self.call(_ACCESSES[tree.kind], *parts)

    def atoms(self, parts: Sequence[Tree], whole: Tree) -> list[ast.expr]:
        atoms = [self.atom(part) for part in parts]
        self.locate(whole)
        return atoms

    def unary(self, operator: str, operand: Tree) -> ast.expr:
        if operator == "!":
            return ast.UnaryOp(ast.Not(), self.truth(operand), **self.at)
        if operator == "-" and type(operand.value) in (int, fmpq):  # of a literal
            return self.literal(-operand.value)
        if operator == "typeof" and operand.kind == "name":
            return self.call(UNARY[operator], self.read(operand.value, may_be_undefined=True))
        return self.call(UNARY[operator], self.atom(operand))

    def library_method(self, owner: Tree, key: Tree) -> JavaScriptFunction | None:
        """A function such as Math.exp, if the program cannot mean another."""
        if owner.kind != "name" or key.kind != "literal" or owner.value in self.analysis.declared:
            return None
        member = getattr(library.NAMES.get(owner.value), "members", {}).get(key.value)
        return member if isinstance(member, JavaScriptFunction) else None

    def comprehension(self, parameter: str, body: Tree, values: ast.expr, call: Tree) -> ast.expr:
        self.locate(call)
        values, symbol, outer = self.call(lists.mappable, values), self.fresh(), self.scope
        loop = ast.comprehension(ast.Name(symbol, STORE, **self.at), values, [], 0)
        self.scope = LexicalScope(outer, [])
        self.scope.variables[parameter] = Variable(symbol)
        element, self.scope = self.atom(body), outer
        return ast.ListComp(element, [loop], **self.at)

    def truth(self, tree: Tree) -> ast.expr:
        return self.atom(tree) if _is_boolean(tree) else self.call(truthy, self.atom(tree))

    def function(self, tree: Tree) -> ast.expr:
        parameters, own_name = tree.value
        names = {part.value for part in tree.walk(into_functions=False) if part.kind == "name"}
        symbol, extra, symbols = self.fresh(), self.fresh(), [self.fresh() for _ in parameters]
        body, outer, out = list[ast.stmt](), self.scope, self.out
        self.define(symbol, [] if "arguments" in names else symbols, body, extra)
        if names & _INFERRING:
            self.assign(
                symbol, self.call(memoised, self.literal(self.titles.get(tree, "")), self.load(symbol))
            )

        around = LexicalScope(outer)
        around.variables = {own_name: Variable(symbol)} if own_name else {}
        self.scope, self.out = LexicalScope(around, body), body
        self.scope.resumptions = 0
        self.scope.variables.update(zip(parameters, map(Variable, symbols)))
        if "arguments" in names:
            self.assign(arguments := self.declare("arguments"), self.call(list, self.load(extra)))
            for place, parameter in enumerate(symbols):
                self.assign(parameter, self.call(members.get, self.load(arguments), self.literal(place)))
        self.count_step()
        self.block(tree.parts, _RETURN)
        self.scope, self.out = outer, out
        return self.load(symbol)


def _refuse_bare_store(tree: Tree) -> None:
    """WebPPL takes it for the store that it passes along, and loses the value."""
    if tree.is_name("globalStore"):
        error = RSAError(
            "WebPPL can neither return globalStore nor give it to a var", "use _.clone(globalStore)"
        )
        raise ProgramError(error, tree.line)


def _is_boolean(tree: Tree) -> bool:
    if tree.kind == "logical":
        return all(map(_is_boolean, tree.parts))
    return tree.kind in ("binary", "unary") and tree.value in _BOOLEAN
