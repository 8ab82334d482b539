"""TeX's mouth: macros, scopes, numbers and expansion. It knows nothing of the document."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .macros import Macro, Parameter, substitute
from .stream import BudgetError, Stream
from .tokens import FROZEN, Tokens, untokenize

_MAX_NESTING = 40  # Each level takes several of Python's frames.
_MAX_WARNINGS = 30  # Nobody reads more.
_BASE_BURST, _BURST_PER_CHARACTER = 300_000, 4  # Work on one place, beyond which a macro is running away.
_COST_OF_A_CALL = 20  # In the units of `charge`, so that empty macros are not free.
_LONG_BODY = 20  # Tokens. A shorter body cannot multiply its arguments by much.
_LONGEST_DIMEXPR = 40  # Tokens. Its `\relax` is often left out.
_LARGEST = 2**31 - 1  # Of TeX's integers.
_CONSTANTS = {"\\z@": 0, "\\@ne": 1, "\\tw@": 2, "\\thr@@": 3, "\\m@ne": -1, "\\@M": 10000}
_DECIMAL = r"[-+ ]*(?:\d+[.,]?\d*|[.,]\d+)? *"
_UNIT = r"(?:true *)?(?:pt|pc|in|bp|cm|mm|dd|cc|sp|em|ex|mu|px|fil+) ?"


class Expander(Stream):
    def __init__(self) -> None:
        super().__init__()
        self.macros: dict[str, Macro] = {}
        self.undo: list[tuple[str, Macro | None]] = []
        """The meanings that local definitions have replaced."""
        self.global_next = False
        self.counters: dict[str, int] = {}
        self.registers: dict[str, str] = {}
        """The counter behind each register's control sequence; empty for lengths."""
        self.open_conditionals = 0
        self.in_maths = False
        self.warnings: list[str] = []
        self.damaged = False
        self._nesting = 0
        # A macro runs away if much is expanded while the stack never gets shorter than `_floor`.
        self._floor = 0
        self._burst = 0

    def warn(self, message: str) -> None:
        if message not in self.warnings and len(self.warnings) < _MAX_WARNINGS:
            self.warnings.append(message)

    def define(self, name: str, macro: Macro | None, *, everywhere: bool = False) -> None:
        if not (everywhere or self.global_next):
            self.undo.append((name, self.macros.get(name)))
        self.global_next = False
        if macro is None:
            self.macros.pop(name, None)
        else:
            self.macros[name] = macro

    def restore(self, mark: int) -> None:
        while len(self.undo) > mark:
            self.define(*self.undo.pop(), everywhere=True)

    def call(self, name: str, macro: Macro) -> None:
        """Replaces a macro, whose name has been taken, and its arguments by its body."""
        body = macro.body
        if macro.parameters:
            taken = [self._parameter(parameter) for parameter in macro.parameters]
            arguments = [argument for argument in taken if argument is not None]
            if len(body) > _LONG_BODY:  # Pay before the memory is taken.
                self.charge(sum(token[0] == "#" for token in body) * max(map(len, arguments), default=0))
            body = substitute(body, arguments)
        if len(self.stack) < self._floor:
            self.progress()
        cost = _COST_OF_A_CALL + sum(map(len, body))
        self.charge(cost)
        self._burst += cost
        if self._burst > _BASE_BURST + _BURST_PER_CHARACTER * self.source_size:
            self.abandon(name)
        else:
            self.stack += body[::-1]

    def progress(self) -> None:
        """Notes that reading has got on to new source."""
        self._floor, self._burst = len(self.stack), 0

    def abandon(self, name: str) -> None:
        del self.stack[self._floor :]
        self._burst = 0
        if name in self.macros:
            self.define(name, Macro([]), everywhere=True)
        self.warn(f"The macro {name} does not stop expanding and was left out.")

    def _parameter(self, parameter: Parameter) -> Tokens | None:
        marks = parameter.marks
        match parameter.kind:
            case "m":
                return self.argument()
            case "o":
                found = self.optional(*marks)
                return parameter.default if found is None else found
            case "u":
                return self.until(marks) or []
            case "t":
                return ["\\BooleanTrue" if self.take(marks[0]) else "\\BooleanFalse"]
            case "g":
                return self.argument() if self.upcoming() == "{" else parameter.default
            case "e":
                return self.argument() if self.take(marks[0]) else parameter.default
            case "b":
                return self.environment_body(marks[0])
            case "l":
                for mark in marks:
                    token = self.token()
                    if token != mark:
                        self.stack.append(token)
            case _:
                self.dimension()
        return None

    def expandable(self, token: str) -> Callable[[], None] | None:
        """The built-in expansion of a token, if it has one."""
        raise NotImplementedError

    def expand_once(self) -> bool:
        token = self.peek()
        if token in self.macros:
            self.call(self.stack.pop(), self.macros[token])
            return True
        expansion = self.expandable(token.removesuffix(FROZEN))
        if expansion:
            self.stack.pop()
            expansion()
        return expansion is not None

    def expand_next(self) -> str:
        """Expands until something comes that is neither a space nor expandable, and leaves that in place."""
        while self.skip_spaces() and self.expand_once():
            pass
        return self.peek()

    @contextmanager
    def reading(self, tokens: Tokens) -> Iterator[None]:
        """Reads these tokens alone: no argument can reach beyond them."""
        if self._nesting >= _MAX_NESTING:
            raise BudgetError
        self.charge(_COST_OF_A_CALL + len(tokens))
        saved = self.stack, self._floor, self._burst
        self.stack = tokens[::-1]
        self._nesting += 1
        self.progress()
        try:
            yield
        finally:
            self._nesting -= 1
            self.stack, self._floor, self._burst = saved

    def expanded(self, tokens: Tokens) -> Tokens:
        r"""As `\edef` would store them."""
        result: Tokens = []
        with self.reading(tokens):
            while self.stack:
                token = self.stack[-1]
                macro = self.macros.get(token)
                if token in ("\\noexpand", "\\protect"):
                    self.stack.pop()
                    result.append(self.token())
                elif token == "\\unexpanded":
                    self.stack.pop()
                    self.expand_next()
                    result += self.argument()
                elif token[0] != "\\" or (macro and macro.protected) or not self.expand_once():
                    result.append(self.stack.pop())
        return result

    def string(self, tokens: Tokens) -> str:
        """Tokens that spell a name, a key or a path."""
        text = "".join(tokens)
        if "\\" in text:
            text = untokenize(self.expanded(tokens))
        return " ".join(text.split())

    def name(self) -> str:
        return self.string(self.argument())

    def names(self) -> list[str]:
        return [part.strip() for part in self.name().split(",") if part.strip()]

    def number(self) -> int:
        sign = 1
        while self.expand_next()[:1] in ("-", "+"):
            sign *= -1 if self.token() == "-" else 1
        token = self.peek()
        digits = self.take_pattern(r"\d{1,12} ?")
        if digits:
            return sign * int(digits)
        digits = self.take_pattern(r"\"[0-9A-F]{1,8} ?|'[0-7]{1,10} ?")
        if digits:
            return sign * int(digits[1:], 16 if digits[0] == '"' else 8)
        if self.take("`"):
            return ord(self.token()[-1])
        if not token.startswith("\\"):
            return 0
        self.stack.pop()
        if token == "\\value":
            return sign * self.counters.get(self.name(), 0)
        if token == "\\numexpr":
            return sign * self.sum()
        counter = self.registers.get(token, token.removeprefix("\\c@"))
        return sign * self.counters.get(counter, _CONSTANTS.get(token, 0))

    def sum(self) -> int:
        total = self._product()
        while self.upcoming() in ("+", "-"):
            total += self._product()
        return total

    def _product(self) -> int:
        product = self._factor()
        while self.upcoming() in ("*", "/"):
            if self.take("*"):
                product *= self._factor()
            else:
                self.take("/")
                quotient = product / (self._factor() or 1)
                product = int(quotient + math.copysign(0.5, quotient))
            product = max(-_LARGEST, min(product, _LARGEST))
        return product

    def _factor(self) -> int:
        if not self.take("("):
            return self.number()
        value = self.sum()
        self.take(")")
        return value

    def evaluate(self, tokens: Tokens) -> int:
        with self.reading(tokens):
            return self.sum()

    def skip_size(self, keywords: str = "to") -> bool:
        """Takes the size of a box or a rule, such as `to 5cm`, if one follows."""
        keyword = self.take_pattern(f" *(?:{keywords})")
        if keyword:
            self.dimension()
        return bool(keyword)

    def dimension(self) -> float:
        """Takes a length, with its stretch, and returns the bare factor."""
        self.expand_next()
        factor = self.take_pattern(_DECIMAL)
        if not self.take_pattern(_UNIT) and self.expand_next().startswith("\\"):
            token = self.peek()
            if token == "\\dimexpr":
                self.until(["\\relax"], limit=_LONGEST_DIMEXPR)
            elif token in ("\\wd", "\\ht", "\\dp", "\\dimen", "\\skip"):
                self.stack.pop()
                self.number()
            elif token in self.registers or "@" in token or not factor.strip("+- "):
                self.stack.pop()
        for keyword in ("plus", "minus"):
            if self.take_pattern(rf" *{keyword}(?= *(?:[-.\d]|$))"):
                self.dimension()
        digits = re.search(r"-?\d*\.?\d+", factor)
        return float(digits[0]) if digits else 0.0
