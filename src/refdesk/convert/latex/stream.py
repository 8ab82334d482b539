"""The tokens still to be read, and the ways in which commands take arguments from them."""

import re

from .tokens import Tokens, unbrace

# Work is counted in tokens moved. The budget stops a source that loops, and leaves real papers room.
_BASE_BUDGET, _BUDGET_PER_CHARACTER = 5_000_000, 40
_SEARCH_STEP, SLOW_STEP = 3, 10  # What looking at a token costs, and looking it up too.
# How many tokens to search for a delimiter, so that a missing one does not swallow the paper.
A_FEW_TOKENS, AN_OPTION, A_NAME, A_PARAGRAPH, A_PAGE, A_TABLE = 5, 30, 200, 500, 2000, 20_000


class BudgetError(Exception):
    """Reading has cost far more than a paper of this size can."""


class Stream:
    def __init__(self) -> None:
        self.stack: Tokens = []
        """The next token is the last."""
        self.source_size = 0
        self.work = 0

    def charge(self, work: int) -> None:
        """Everything that may read the same tokens again pays here, which keeps the total cost linear."""
        self.work += work
        if self.work > _BASE_BUDGET + _BUDGET_PER_CHARACTER * self.source_size:
            raise BudgetError

    def push(self, tokens: Tokens) -> None:
        self.stack += tokens[::-1]

    def peek(self) -> str:
        return self.stack[-1] if self.stack else ""

    def skip_spaces(self) -> str:
        """Returns the next token, without taking it."""
        stack = self.stack
        while stack:
            token = stack[-1]
            if token[0] != " ":
                return token
            token = token.lstrip(" ")
            if token:
                stack[-1] = token
                return token
            stack.pop()
        return ""

    def upcoming(self) -> str:
        """The next character that is not a space, leaving everything in place."""
        for token in self.stack[:-A_FEW_TOKENS:-1]:
            text = token.lstrip(" ")
            if text:
                return text[0]
        return ""

    def token(self) -> str:
        """One token as TeX counts them: a single character of a run of text."""
        if not self.stack:
            return "\\relax"
        token = self.stack.pop()
        if len(token) > 1 and token[0] not in "\\#":
            self.stack.append(token[1:])
            return token[0]
        return token

    def take(self, character: str) -> bool:
        if self.upcoming() != character:
            return False
        self.skip_spaces()
        self.token()
        return True

    def take_pattern(self, pattern: str) -> str:
        """Takes a match from the start of the next run of text."""
        token = self.peek()
        match = re.match(pattern, token) if token and token[0] != "\\" else None
        if not match:
            return ""
        self.stack.pop()
        rest = token[match.end() :]
        if rest:
            self.stack.append(rest)
        return match[0]

    def argument(self) -> Tokens:
        first = self.skip_spaces()
        if first != "{":
            return [] if first in ("", "}") else [self.token()]
        stack = self.stack
        if len(stack) > 2 and stack[-3] == "}" and stack[-2] not in ("{", "}"):  # Most are one token.
            token = stack[-2]
            del stack[-3:]
            self.work += 3
            return [token]
        depth = 0
        for index in range(len(stack) - 1, -1, -1):
            token = stack[index]
            if token == "{":
                depth += 1
            elif token == "}":
                depth -= 1
                if not depth:
                    return self._cut(index)[1:-1]
        # The brace is never closed: take the paragraph, not the rest of the paper.
        self.charge(len(stack))
        index = next((i for i in range(len(stack) - 1, -1, -1) if stack[i] == "\\par"), -1)
        return self._cut(index + 1)[1:]

    def optional(self, opener: str = "[", closer: str = "]") -> Tokens | None:
        if not self.take(opener):
            return None
        found = self.until([closer], limit=A_PAGE)
        if found is None:
            self.stack.append(opener)
        return found

    def until(self, delimiter: Tokens, limit: int | None = None) -> Tokens | None:
        """Takes what comes before the delimiter outside braces, and the delimiter. None if there is none."""
        stack = self.stack
        first = delimiter[0]
        depth = 0
        index = len(stack)
        stop = max(index - limit, 0) if limit else 0
        while index > stop and depth >= 0:
            index -= 1
            token = stack[index]
            if not depth and (token == first or (token[0] != "\\" and first in token)):
                offset = token.find(first)
                while offset >= 0:
                    end = self._match(delimiter, index, offset)
                    if end:
                        before = stack[:index:-1] + ([token[:offset]] if offset else [])
                        self._cut(end[0])
                        if end[1]:
                            stack.append(end[1])
                        return unbrace(before)
                    self.charge(len(delimiter))
                    offset = token.find(first, offset + 1)
            if token == "{":
                depth += 1
            elif token == "}":
                depth -= 1
        self.charge(_SEARCH_STEP * (len(stack) - index))
        return None

    def environment_body(self, name: str) -> Tokens:
        """Takes everything up to the environment's end, unexpanded. Empty if the end is out of sight."""
        opener, closer = f"\\begin{{{name}}}", f"\\end{{{name}}}"
        depth = 1
        for index in range(len(self.stack) - 1, -1, -1):
            token = self.stack[index]
            depth += (token == opener) - (token == closer)
            if not depth:
                return self._cut(index + 1)
        self.charge(_SEARCH_STEP * len(self.stack))
        return []

    def _match(self, delimiter: Tokens, index: int, offset: int) -> tuple[int, str] | None:
        """Where the delimiter ends if it starts here: the token's index, and what is left of the token."""
        rest = self.stack[index][offset:]
        for wanted in delimiter:
            if not rest and index:
                index -= 1
                rest = self.stack[index]
            if not (rest == wanted if wanted[0] == "\\" else rest.startswith(wanted)):
                return None
            rest = rest[len(wanted) :]
        return index, rest

    def _cut(self, index: int) -> Tokens:
        taken = self.stack[index:]
        del self.stack[index:]
        taken.reverse()
        self.charge(len(taken))
        return taken
