"""A reader of printed equations and tables, in floats. It sees only the text and each variable's values."""

import functools
import itertools
import math
import operator
import re

from rsa_exact.distributions.labels import quoted

TOKEN = re.compile(r"""\s*(sum_\{|\*\*|~?\d+\.?\d*(?:e[-+]?\d+)?|[^\W\d]\w*(?:\[n(?:-\d+)?\])?'*|\S)""")
LABEL = r'"[^"]*"|[^\s,{}]+'
ORDERS = {"=": operator.eq, ">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
FUNCTIONS = {"exp": math.exp, "sqrt": math.sqrt, "log": lambda x: math.log(x) if x else -math.inf}


class Reading:
    def __init__(self, text, model, at):
        values = model.recursion.priors.values
        self.values = {name: [quoted(label) for label in values[name]] for name in values}
        self.at = {name: float(value) for name, value in at.items()}
        world = re.search(r"\bw = \((.*?)\)", " ".join(text.split()))
        self.world = world[1].split(", ") if world else None
        self.equations, self.tables, self.names = {}, {}, {}
        self.call = functools.cache(self.call)
        self.weight = functools.cache(self.weight)
        self.named = functools.cache(lambda name: self.evaluate(self.names[name], {}))
        self.arguments = functools.cache(self.arguments)
        self.compiled = functools.cache(self.compiled)
        blocks = text.split("\n\n")
        for caption, block in zip(["", *blocks], blocks):
            lines = block.split("\n")
            if len(lines) > 1 and re.fullmatch("[- ]+", lines[1]):
                self.read_table(" ".join(caption.split()), lines)
            else:
                for line in (line.strip() for line in lines if line.startswith("  ")):
                    self.read_equation(line)

    def read_equation(self, line):
        line, *span = re.split(r"  for n = (\d+)\.\.(\d+)$", line)
        for n in range(int(span[0]), int(span[1]) + 1) if span else [0]:
            level = re.sub(r"\[n(-\d+)?\]", lambda match, n=n: str(n + int(match[1] or 0)), line)
            left, sign, right = re.split(" (∝|=) ", level, maxsplit=1)
            if re.fullmatch(r"\w+|E\[.*", left):
                self.names.setdefault(left, right)
            else:
                self.equations[self.signature(left)] = left, sign, right

    def read_table(self, caption, lines):
        spans = [match.span() for match in re.finditer("-+", lines[1])]
        spans[-1] = spans[-1][0], None
        header, *rows = ([line[a:b].strip() for a, b in spans] for line in [lines[0], *lines[2:]])
        if match := re.fullmatch(r"(.*), with a column for each (.*):", caption):
            title, keys = match[1], len(header) - len(self.domain(match[2]))
            names = [*header[:keys], match[2]]
            rows = [[*row[:keys], *pair] for row in rows for pair in zip(header[keys:], row[keys:])]
        else:
            width = header.index(header[-1]) + 1  # a long list goes on beside itself
            title, names = header[-1], header[: width - 1]
            rows = [row[i : i + width] for row in rows for i in range(0, len(row), width) if row[i]]
        if header[-1] == "decimal" or not re.fullmatch(r"\w+\(.*\)", title):
            return
        entries = {}
        for *keys, entry in rows:
            if match := re.fullmatch(r"([sb]\d+) = (.*)", entry):
                self.names[match[1]] = match[2]
            for cell in itertools.product(*map(self.members, names, keys)):
                assert cell not in entries
                entries[cell] = match[2] if match else entry
        self.tables.setdefault(self.signature(title), (title, names, entries))

    def domain(self, variable):
        return self.values[variable.rstrip("'")]

    def members(self, variable, text):
        every = self.domain(variable)
        if text == "(any)":
            return every
        if text.startswith("(all but "):
            return [value for value in every if value not in self.members(variable, text[9:-1])]
        if match := re.fullmatch(r"(\S+) to (\S+)", text):
            return every[every.index(match[1]) : every.index(match[2]) + 1]
        return re.findall(LABEL, text)

    def arguments(self, call):
        """Those before the bar and those after it, with w written out."""
        inside = call[call.index("(") + 1 : -1]
        sides = [
            re.findall(r'Q\d*\(.*?\)|(?:"[^"]*"|[^\s,])+', side) for side in inside.partition(" | ")[::2]
        ]
        return [self.written_out(side) for side in sides]

    def written_out(self, names):
        is_world = [bool(self.world) and name.rstrip("'") == "w" for name in names]
        return [
            x
            for name, whole in zip(names, is_world)
            for x in ([v + name[1:] for v in self.world] if whole else [name])
        ]

    def variable(self, argument):
        name = re.match(r"[^='(]*", argument)[0]
        return name if name in self.values or argument[:2] in ("Q(", "Q2") else "utterance"

    def signature(self, call):
        return call[: call.index("(")], *(tuple(map(self.variable, side)) for side in self.arguments(call))

    def bound(self, call, scope):
        """The value of each argument. Q(...) stands for its own arguments."""
        found = []
        for argument in itertools.chain(*self.arguments(call)):
            if argument.startswith(("Q(", "Q2(")):
                found += self.bound(argument, scope)
            else:
                found.append((argument, scope.get(argument, argument.partition("=")[2] or argument)))
        return found

    def scope(self, title, values):
        return {name: value for (name, _), value in zip(self.bound(title, {}), values)}

    def call(self, signature, values):
        """By its equation, where it has one."""
        if signature not in self.equations:
            return self.listed(signature, values)
        title, sign, _ = self.equations[signature]
        if sign == "=" or not (weight := self.weight(signature, values)):
            return self.weight(signature, values)
        over = self.arguments(title)[0]
        outcomes = itertools.product(*map(self.domain, over))
        return weight / sum(self.weight(signature, (*outcome, *values[len(over) :])) for outcome in outcomes)

    def weight(self, signature, values):
        title, _, right = self.equations[signature]
        return (self.answer if signature[0][0] == "Q" else self.evaluate)(right, self.scope(title, values))

    def listed(self, signature, values):
        title, names, entries = self.tables[signature]
        scope = self.scope(title, values)
        entry = entries.get(tuple(scope[name] for name in names), "0")
        return (self.answer if signature[0][0] == "Q" else self.evaluate)(entry, scope)

    def answer(self, text, scope):
        if text.isdigit():
            return text
        found = []
        for name, groups in re.findall(r"(\w+)(?: in ((?:\{.*?\}(?: or )?)+))?", text):
            sets = [re.findall(LABEL, group) for group in groups.split(" or ")]
            found.append(next(s for s in sets if scope[name] in s) if groups else scope[name])
        return found

    def holds(self, condition, scope):
        def value(text):
            if re.fullmatch(r"Q\d*\(.*\)", text):
                return self.call(self.signature(text), tuple(v for _, v in self.bound(text, scope)))
            text = " ".join(scope.get(word, word) for word in text.split(" "))
            return round(eval(text), 9) if re.fullmatch(r"[-+\d. /]+", text) else text

        for part in condition.split(" and "):
            name, is_set, members = part.partition(" in ")
            sides = re.split(" (=|<=|>=|<|>) ", part)
            triples = zip(sides[::2], sides[1::2], sides[2::2])
            if is_set and scope[name] not in re.findall(LABEL, members):
                return False
            if not all(ORDERS[sign](value(left), value(right)) for left, sign, right in triples):
                return False
        return True

    def evaluate(self, text, scope):
        return self.compiled(text)(scope)

    def compiled(self, text):
        parser = Parser(self, text)
        function = parser.sum()
        assert not parser.text.strip(), text
        return function


class Parser:
    """Each method gives a function of the variables' values."""

    def __init__(self, reading, text):
        self.reading, self.text = reading, text

    def take(self, *only):
        match = TOKEN.match(self.text)
        if not match or (only and match[1] not in only):
            return None
        self.text = self.text[match.end() :]
        return match[1]

    def until(self, closing):
        depth = 0
        for at, character in enumerate(self.text):
            if character == closing and not depth:
                inside, self.text = self.text[:at], self.text[at + 1 :]
                return inside
            depth += (character in "([{") - (character in ")]}")

    def sum(self):
        terms = [(-1 if self.take("-") else 1, self.product())]
        while sign := self.take("+", "-"):
            terms.append((-1 if sign == "-" else 1, self.product()))
        return lambda scope: sum(sign * term(scope) for sign, term in terms)

    def product(self):
        factors = [("*", self.power())]
        while sign := self.take("*", "/"):
            factors.append((sign, self.power()))

        def multiplied(scope):
            result = 1
            for sign, factor in factors:
                if result:  # so 0*log(0) is 0
                    result = result * factor(scope) if sign == "*" else result / factor(scope)
            return result

        return multiplied

    def power(self):
        base = self.atom()
        if not self.take("**"):
            return base
        exponent = self.atom()
        return lambda scope: (value := base(scope)) and value ** exponent(scope)

    def atom(self):
        reading, token = self.reading, self.take()
        if token == "sum_{":
            names, term = reading.written_out(self.until("}").split(", ")), self.product()
            cells = list(itertools.product(*map(reading.domain, names)))
            return lambda scope: sum(term({**scope, **dict(zip(names, cell))}) for cell in cells)
        if token == "(":
            return reading.compiled(self.until(")"))
        if token == "[":
            return functools.partial(reading.holds, self.until("]"))
        if token[0] in "~0123456789":
            return lambda _: float(token.lstrip("~"))
        if not self.take("("):
            return functools.partial(self.named, token)
        inside = self.until(")")
        if token in FUNCTIONS:
            return lambda scope: FUNCTIONS[token](reading.evaluate(inside, scope))
        call = f"{token}({inside})"
        signature, arguments = reading.signature(call), reading.bound(call, {})
        return lambda scope: reading.call(
            signature, tuple(scope.get(name, value) for name, value in arguments)
        )

    def named(self, name, scope):
        if name in scope:
            return float(eval(scope[name]))
        if name in self.reading.names:
            return self.reading.named(name)
        return {"E": math.e, **self.reading.at}[name]
