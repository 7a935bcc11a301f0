"""From program text to a small tree. Whatever is not listed here is refused."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import tree_sitter
import tree_sitter_javascript

from rsa_exact.support.errors import LimitError, RSAError, shorten
from rsa_exact.webppl import quotas
from rsa_exact.webppl.conversions import to_number, to_text
from rsa_exact.webppl.machine import ProgramError
from rsa_exact.webppl.numbers import Real
from rsa_exact.webppl.values import NULL, is_nan

_LANGUAGE = tree_sitter.Language(tree_sitter_javascript.language())
WORDS = {"true": True, "false": False, "null": NULL, "undefined": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{(0*[0-9a-fA-F]{1,5})\}|(.))", re.DOTALL)
_LOOP = "use map, reduce, repeat or recursion"
_REFUSED = {
    "arrow_function": ("an arrow function (=>)", "write function(x) { ... }"),
    "function_declaration": ("a function declaration", "write var f = function(x) { ... }"),
    "for_statement": ("a for loop", _LOOP),
    "for_in_statement": ("a for loop", _LOOP),
    "while_statement": ("a while loop", _LOOP),
    "do_statement": ("a do-while loop", _LOOP),
    "update_expression": ("++ or --", "declare a new variable with var"),
    "template_string": ("a template string", "join strings with +"),
    "regex": ("a regular expression", "use a string"),
    "switch_statement": ("switch", "use if, or an object as a table"),
    "sequence_expression": ("the comma operator", "write separate statements"),
    "labeled_statement": ("a label", "to return an object, put `return` before it"),
    "assignment_pattern": ("a default argument", "test the argument for undefined"),
}
_OPERATORS = {"**": "use Math.pow", "??": "use ||", "instanceof": "use typeof", "delete": "use _.omit"}

# WebPPL passes the rest of a function to each of these as a function, so a new scope begins after it.
JOINTS = frozenset(["call", "conditional", "logical", "block"])


class Tree:
    """An expression or a statement.

    kind         value            parts
    literal      the value
    name         the name
    array                         elements
    object       keys             values
    function     a Signature      statements
    call                          function, arguments
    method                        object, key, arguments
    member                        object, key
    unary        operator         operand
    binary       operator         left, right
    logical      && or ||         left, right
    conditional                   test, then, otherwise (an `if` as well)
    store                         key, value (an assignment to a field of globalStore)
    var          the name         value
    return                        value
    block                         statements
    """

    __slots__ = ("has_joint", "kind", "line", "parts", "value")

    def __init__(self, kind: str, line: int, value: Any = None, parts: Sequence[Tree] = ()) -> None:
        self.kind, self.line, self.value, self.parts = kind, line, value, parts
        self.has_joint: bool = kind in JOINTS or (
            kind != "function" and any(part.has_joint for part in parts)
        )

    def walk(self, into_functions: bool = True) -> Iterator[Tree]:
        """Every tree below this one."""
        pending = list(self.parts)
        while pending:
            yield (tree := pending.pop())
            if into_functions or tree.kind != "function":
                pending += tree.parts

    def is_text(self, text: str) -> bool:
        return self.kind == "literal" and self.value == text

    def is_name(self, name: str) -> bool:
        return self.kind == "name" and self.value == name


class Signature(NamedTuple):
    parameters: list[str]
    own_name: str | None  # by which the function can call itself


def parse(text: str, first_line: int = 1) -> list[Tree]:
    """The statements of a file."""
    source = b"\n" * (first_line - 1) + text.encode(errors="replace")
    root = tree_sitter.Parser(_LANGUAGE).parse(source).root_node
    if root.has_error:
        raise _syntax_error(root)
    return _TreeReader(source).statements(root)


def _syntax_error(node: tree_sitter.Node) -> ProgramError:
    while faulty := [child for child in node.children if child.has_error]:
        node = faulty[0]
    if node.is_missing or not node.text:
        cause = f"{node.type} is missing"
    else:
        cause = f"cannot read {shorten(node.text.decode(errors='replace').splitlines()[0], 40)!r}"
    error = RSAError(f"syntax error: {cause}", "look for a missing comma, bracket or quote here or before")
    return ProgramError(error, node.start_point[0] + 1)


class _TreeReader:
    def __init__(self, source: bytes) -> None:
        self.source, self.depth = source, 0

    def text(self, node: tree_sitter.Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def statements(self, node: tree_sitter.Node) -> list[Tree]:
        trees: list[Tree] = []
        for child in _children(node):
            if child.type in ("variable_declaration", "lexical_declaration"):
                trees += self.statements(child)
            elif child.type != "hash_bang_line":
                trees.append(self.read(child))
        return trees

    def read(self, node: tree_sitter.Node) -> Tree:
        line = node.start_point[0] + 1
        self.depth += 1
        if self.depth > quotas.NESTING:
            error = LimitError(f"nesting is past the limit of {quotas.NESTING:,}", "name some parts with var")
            raise ProgramError(error, line)
        try:
            return self._read(node, line, _children(node))
        except RSAError as error:
            raise ProgramError(error, line) from None
        finally:
            self.depth -= 1

    def _read(self, node: tree_sitter.Node, line: int, children: list[tree_sitter.Node]) -> Tree:
        def tree(kind: str, value: object = None, count: int = 0) -> Tree:
            parts = [self.read(child) for child in children]
            return Tree(kind, line, value, parts + [Tree("literal", line) for _ in range(count - len(parts))])

        match kind := node.type:
            case "number":
                return Tree("literal", line, _number(self.text(node)))
            case "identifier" | "shorthand_property_identifier":
                return Tree("name", line, self.text(node))
            case "string" | "property_identifier":
                text = self.text(node)
                return Tree("literal", line, _unescaped(text[1:-1]) if kind == "string" else text)
            case _ if kind in WORDS:
                return Tree("literal", line, WORDS[kind])
            case "expression_statement" | "parenthesized_expression" | "else_clause":
                return self.read(children[0])
            case "empty_statement" | "debugger_statement":
                return Tree("literal", line)
            case "array" if _has_hole(node):
                raise _refusal("an array with a hole", "remove the extra comma")
            case "array":
                return tree("array")
            case "object":
                keys, values = zip(*map(self._field, children)) if children else ((), ())
                return Tree("object", line, keys, values)
            case "member_expression" | "subscript_expression":
                return tree("member")
            case "call_expression" if children[-1].type == "arguments":
                return self._call(line, *children)
            case "function_expression" | "method_definition":
                if (modifier := node.children[0].type) in ("async", "get", "set", "*"):
                    raise _refusal(f"a function marked {modifier}", "write a plain function")
                return self._function(line, children)
            case "unary_expression" | "binary_expression":
                operator = _operator(node)
                if operator in _OPERATORS:
                    raise _refusal(f"the operator {operator}", _OPERATORS[operator])
                return tree("logical" if operator in ("&&", "||") else kind.split("_")[0], operator)
            case "ternary_expression" | "if_statement":
                return tree("conditional", count=3)
            case "assignment_expression" | "augmented_assignment_expression":
                return self._assignment(node, tree("store"))
            case "return_statement":
                return tree("return", count=1)
            case "statement_block" | "variable_declaration":
                return Tree("block", line, parts=self.statements(node))
            case "variable_declarator":
                name = self._name(children.pop(0))
                declaration = tree("var", name, count=1)
                if (value := declaration.parts[0]).kind == "function":
                    value.value = Signature(value.value.parameters, name)
                return declaration
        raise _unsupported(node)

    def _name(self, node: tree_sitter.Node) -> str:
        if node.type != "identifier":
            raise _unsupported(node)
        return self.text(node)

    def _field(self, node: tree_sitter.Node) -> tuple[str, Tree]:
        if node.type == "shorthand_property_identifier":
            return self.text(node), self.read(node)
        if node.type not in ("pair", "method_definition"):
            raise _unsupported(node)
        key, *rest = _children(node)
        return to_text(self.read(key).value), self.read(rest[0] if node.type == "pair" else node)

    def _call(self, line: int, callee: tree_sitter.Node, arguments: tree_sitter.Node) -> Tree:
        """WebPPL leaves a.b(x), a.b.c(x) and a[b](x) to JavaScript, but not a.b[c](x)."""
        function = self.read(callee)
        while callee.type == "parenthesized_expression":
            callee = _children(callee)[0]
        given = [self.read(child) for child in _children(arguments)]
        if function.kind == "member":
            owner, key = function.parts
            if callee.type == "member_expression" or (owner.kind == "name" and owner.value != "Math"):
                return Tree("method", line, parts=[owner, key, *given])
        return Tree("call", line, parts=[function, *given])

    def _function(self, line: int, children: list[tree_sitter.Node]) -> Tree:
        *named, parameters, body = children
        own_name = self.text(named[0]) if named and named[0].type == "identifier" else None
        signature = Signature([self._name(child) for child in _children(parameters)], own_name)
        return Tree("function", line, signature, self.statements(body))

    def _assignment(self, node: tree_sitter.Node, assignment: Tree) -> Tree:
        target, value = assignment.parts
        if target.kind != "member" or not target.parts[0].is_name("globalStore"):
            raise _refusal(
                f"an assignment to {shorten(self.text(node.children[0]), 30)}",
                "declare a new variable with var; only fields of globalStore can be assigned",
            )
        if node.type == "augmented_assignment_expression":
            operator = _operator(node)[:-1]
            if operator in (*_OPERATORS, "&&", "||") or target.has_joint:
                raise _refusal(f"this {operator}=", "write the assignment out")
            value = Tree("binary", assignment.line, operator, [target, value])
        return Tree("store", assignment.line, parts=[target.parts[1], value])


def _children(node: tree_sitter.Node) -> list[tree_sitter.Node]:
    return [child for child in node.named_children if not child.is_extra] if node.child_count else []


def _has_hole(array: tree_sitter.Node) -> bool:
    kinds = [child.type for child in array.children if not child.is_extra]
    return any(kind == "," and before in ("[", ",") for before, kind in pairwise(kinds))


def _operator(node: tree_sitter.Node) -> str:
    operator = node.child_by_field_name("operator")
    assert operator
    return operator.type


def _number(text: str) -> Real:
    if re.fullmatch("0[0-7]{1,99}", text):
        return int(text, 8)
    if is_nan(number := to_number(text)):
        raise _refusal(f"the number {shorten(text, 30)}", "write plain digits")
    return number


def _unescaped(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1] or match[2] or match[3]
        return chr(int(code, 16)) if code else _ESCAPES.get(match[4], match[4])

    if "\\" not in text:
        return text
    return _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unsupported(node: tree_sitter.Node) -> RSAError:
    general = f"`{node.type.replace('_', ' ')}`", "use var, function expressions, if and ?:"
    return _refusal(*_REFUSED.get(node.type, general))


def _refusal(construct: str, hint: str) -> RSAError:
    return RSAError(f"{construct} is not supported in WebPPL programs", hint)
