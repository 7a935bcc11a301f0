"""What can be told from a program's text: which calls cannot draw, and whether anything is ever changed."""

from __future__ import annotations

from rsa_exact.webppl import library
from rsa_exact.webppl.syntax import Tree


class Analysis:
    """It goes by names alone: a name is trusted only if every declaration of it can be."""

    def __init__(self, program: Tree) -> None:
        self.mutates = mutates(program)
        self.strings: set[str] = set()  # literals, keys and the names of members
        self.declared: dict[str, list[Tree | None]] = {}
        for tree in program.walk():
            if tree.kind == "literal" and isinstance(tree.value, str):
                self.strings.add(tree.value)
            elif tree.kind == "object":
                self.strings.update(tree.value)
            elif tree.kind == "var":
                self.declared.setdefault(tree.value, []).append(tree.parts[0])
            elif tree.kind == "function":
                for name in tree.value.parameters:
                    self.declared.setdefault(name, []).append(None)
                if tree.value.own_name:
                    self.declared.setdefault(tree.value.own_name, []).append(tree)
        self.mutates |= "read" in self.strings and not self.strings.isdisjoint(library.WRITING)

        # Recursion alone does not draw, so start from no drawing name and grow until nothing changes.
        self._drawing = {*library.DRAWING, *library.CALLING}
        while True:
            self._draws: dict[Tree, bool] = {}
            known = len(self._drawing)
            for name, values in reversed(self.declared.items()):
                if name not in self._drawing and any(not v or self._draws_if_called(v) for v in values):
                    self._drawing.add(name)
            if len(self._drawing) == known:
                break

    def may_draw(self, tree: Tree) -> bool:
        """Whether running the tree may stop at a random choice."""
        if not tree.has_joint:
            return False
        if tree not in self._draws:
            self._draws[tree] = self.call_may_draw(tree) or any(self.may_draw(part) for part in tree.parts)
        return self._draws[tree]

    def call_may_draw(self, tree: Tree) -> bool:
        if tree.kind != "call":
            return False
        function, *arguments = tree.parts
        if (
            function.kind == "name"
            and function.value in library.CALLING
            and function.value not in self.declared
        ):
            place = library.CALLING[function.value]
            return any(map(self._draws_if_called, arguments[place : place + 1]))
        return self._draws_if_called(function)

    def only_shows(self, tree: Tree) -> bool:
        """Whether it is a call such as display(...) or viz.table(...)."""
        name = tree.kind in ("call", "method") and tree.parts[0].kind == "name" and tree.parts[0].value
        return name in library.SHOWING and name not in self.declared

    def mapped_expression(self, call: Tree) -> tuple[str, Tree] | None:
        """The x and the body of map(function(x) { body }, xs), if that is one expression with no call."""
        if len(call.parts) != 3 or not call.parts[0].is_name("map") or "map" in self.declared:
            return None
        function = call.parts[1]
        if function.kind != "function" or len(function.value.parameters) != 1 or len(function.parts) != 1:
            return None
        (body,) = function.parts[0].parts if function.parts[0].kind == "return" else function.parts
        is_plain = not any(t.kind in ("function", "var") or t.is_name("arguments") for t in function.walk())
        is_expression = is_plain and not body.has_joint and not function.value.own_name
        return (function.value.parameters[0], body) if is_expression else None

    def ignores(self, name: str, place: int, callers: frozenset[str] = frozenset()) -> bool:
        """Whether the function at most hands this argument on to others that ignore it."""
        value, *others = set(self.declared.get(name, [None]))
        function = value and (cached_function(value) or value)
        if not function or function.kind != "function" or others or name in callers:
            return False
        names = {"arguments", *function.value.parameters[place : place + 1]}
        uses = {tree for tree in function.walk() if tree.kind == "name" and tree.value in names}
        for call in function.walk():
            if call.kind == "call" and (callee := call.parts[0]).kind == "name":
                for at, argument in enumerate(call.parts[1:]):
                    if argument in uses and self.ignores(callee.value, at, callers | {name}):
                        uses.remove(argument)
        return not uses

    def _draws_if_called(self, function: Tree) -> bool:
        if function.kind == "name":
            return function.value in self._drawing or function.value == "arguments"
        if function.kind == "function":
            return any(self.may_draw(statement) for statement in function.parts)
        inner = cached_function(function)
        return not inner or "cache" in self.declared or "dp" in self.declared or self._draws_if_called(inner)


def mutates(statement: Tree) -> bool:
    """Whether anything in it may change an array, an object or globalStore."""
    return any(
        tree.kind == "store"
        or (tree.kind == "method" and tree.parts[1].kind != "literal")
        or (tree.kind == "literal" and type(tree.value) is str and tree.value in library.MUTATING)
        for tree in (statement, *statement.walk())
    )


def cached_function(tree: Tree) -> Tree | None:
    """The f of cache(f) or dp.cache(f)."""
    parts = tree.parts
    if tree.kind == "call" and len(parts) > 1 and parts[0].is_name("cache"):
        return parts[1]
    if tree.kind == "method" and len(parts) > 2 and parts[0].is_name("dp") and parts[1].is_text("cache"):
        return parts[2]
    return None
