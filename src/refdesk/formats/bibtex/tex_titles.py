"""Titles written in TeX. Known commands are kept and all else becomes text, so the result compiles."""

import re
from collections.abc import Callable

from ...tex import commands
from ...tex.decoding import in_text_mode, untex
from ...tex.escaping import escape, text_symbol
from .fields import protected

_DEEPEST = 20
"""Groups are read by recursion, so deeper ones are plain text."""
_LONGEST = 2000
"""Looking for closing braces takes quadratic time, so a longer title is plain text."""
_LONGEST_LETTER_NAME = 2  # as in \ss and \ae
_DELIMITER = r"[][()|./<>]|\\[{}|]|\\(?:[lr](?:angle|floor|ceil|brace)|[vV]ert)(?![A-Za-z])"
_ACCENTED = r"\\(?:['`\"^~=.]\s*|[cvHrukdb](?:\s+|(?=\{)))(?:\{\s*{0}\s*\}|{0})".replace(
    "{0}", r"(?:[A-Za-z]|\\[ij](?![A-Za-z]) ?)"
)
_TOKEN = rf"(?s)\{{{_ACCENTED}\}}|{_ACCENTED}|\\(?:left|right) ?(?:{_DELIMITER})|\\[A-Za-z]+|\\.|\$\$?|."
_RUN_TOGETHER = r"(\\math(?:cal|bb|bf|rm|sf|scr|frak)(?=[A-Z])|\\sqrt|\\(?:wide)?tilde)([A-Za-z]+)"
"""What is left where a catalogue has dropped the braces."""
_SIZED = rf"\\(?:left|right) ?({_DELIMITER})"
_ACCENT_WITH_SCRIPT = r"[{ ]*\\(wide)?(hat|tilde|bar|vec|d?dot|check|breve|acute|grave|mathring)\{.*[_^']"
_MATH_ENDS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
_MATH_SIGNS = {"−": "-", "×": r"\times", "′": r"\prime", "∗": "*", "″": r"\prime\prime"}
"""Outside a formula these are spelled otherwise."""
_SPACES = (r"\,", r"\;", r"\:", r"\!", "\\ ")
_IGNORED = r"\\(left|right|middle|[bB]igg?[lrm]?|(no)?limits|(un)?boldmath|protect|relax|xspace|[-/@()\[\]])"


def from_tex(text: str, *, opens: bool = True, closes: bool = True) -> str:
    """Takes the arguments of `protected`, so that either can convert the text between tags."""
    if len(text) > _LONGEST:
        return protected(text, opens=opens)
    return _Reader(_tokens(text)).text(opens=opens)


def holds_tex(text: str) -> bool:
    """Whether it has a formula, an accent or a known command, and not only a price or a path."""
    tokens = _tokens(text[:_LONGEST])
    for place, token in enumerate(tokens):
        if token in _MATH_ENDS and _Reader(tokens, place=place + 1).formula_end(token):
            return True
        if _letter(token) or (token[0] == "\\" and token[1:] in commands.KNOWN):
            return True
    return bool(re.search(r"\\[A-Za-z]+\{|\\[&%#_]", text))


def _tokens(text: str) -> list[str]:
    return re.findall(_TOKEN, re.sub(_RUN_TOGETHER, r"\1{\2}", in_text_mode(text)))


def _are_signs(before: str, inside: str, after: str) -> bool:
    """Whether two dollars, with `inside` between them, belong to prices or to names such as "Ca$h"."""
    if re.search(r"[\\^_{]", inside):
        return False
    if inside[:1].isdigit() and after.isdigit():
        return True
    words = set(re.findall(r"[A-Za-z]{2,}", inside)) - commands.MATH_SYMBOLS
    is_lopsided = inside.startswith(" ") != inside.endswith(" ")
    is_loose = is_lopsided or after.isalnum() or before.isalnum() or inside[:1].isdigit()
    return bool(words) and " " in inside and is_loose


def _closing(tokens: list[str], start: int) -> int | None:
    """Where the group that opens at `start` ends."""
    depth = 0
    for place in range(start, len(tokens)):
        if tokens[place] == "{":
            depth += 1
        elif tokens[place] == "}":
            depth -= 1
        if depth == 0:
            return place
    return None


def _letter(token: str) -> str:
    """The accented letter that a token spells, if it does."""
    return untex(token).strip() if len(token) > 2 and re.fullmatch(rf"\{{?{_ACCENTED}\}}?", token) else ""


def _with_paired_sizes(pieces: list[str]) -> list[str]:
    """\\left and \\right are kept only if they alternate."""
    sized = [re.fullmatch(_SIZED, piece) for piece in pieces]
    if re.fullmatch("(lr)*", "".join(match[0][1] for match in sized if match)):
        return pieces
    return [
        f"{{{match[1].strip('.')}}}" if match else piece for piece, match in zip(pieces, sized, strict=True)
    ]


class _Reader:
    """One run of tokens: a title, a group, or a formula."""

    def __init__(
        self, tokens: list[str], depth: int = 0, borrowed: set[str] | None = None, place: int = 0
    ) -> None:
        self._tokens = tokens
        self._place = place
        self._depth = depth
        self._borrowed = set() if borrowed is None else borrowed
        """The commands so far that need a package."""

    def text(self, *, opens: bool = False) -> str:
        latex, plain = "", ""
        for token in iter(self._next, ""):
            literal = self._literal(token)
            if literal is not None:
                plain += literal
            else:
                latex += protected(plain, opens=opens and not latex) + self._text_command(token)
                plain = ""
        return latex + protected(plain, opens=opens and not latex)

    def math(self) -> str:
        pieces, scripts = [""], ""
        for token in iter(self._next, ""):
            if token in "^_'":
                # TeX refuses a second script of one kind. A prime is one, but merges with what follows it.
                script = token.replace("'", "^")
                if script in scripts and not (script == "^" and pieces[-1] == "'"):
                    pieces.append("{}")
                    scripts = ""
                scripts += script
                pieces.append(token if token == "'" else token + self._argument(_Reader.math, bare=True))
                continue
            piece = token if re.fullmatch(_SIZED, token) else self._math_item(token)
            if not piece:
                continue
            if piece != " " and piece[1:] not in ("cal", *commands.FONT_SWITCHES):
                scripts = ""
            if piece[0].isalpha() and re.search(r"\\[A-Za-z]+$", pieces[-1]):
                pieces.append(" ")
            pieces.append(piece)
        return "".join(_with_paired_sizes(pieces))

    def _next(self) -> str:
        self._place += 1
        return self._tokens[self._place - 1] if self._place <= len(self._tokens) else ""

    def _peek(self, offset: int = 0) -> str:
        place = self._place + offset
        return self._tokens[place] if 0 <= place < len(self._tokens) else ""

    def _inner(self, tokens: list[str], read: "Callable[[_Reader], str]") -> str:
        if self._depth >= _DEEPEST:
            return re.sub(r"[^A-Za-z0-9 ]", "", "".join(tokens))
        return read(_Reader(tokens, self._depth + 1, self._borrowed))

    def _until(self, end: int) -> list[str]:
        tokens, self._place = self._tokens[self._place : end], end + 1
        return tokens

    def _group(self) -> list[str] | None:
        """Just after an opening brace: what it holds, or None if it is never closed."""
        end = _closing(self._tokens, self._place - 1)
        return None if end is None else self._until(end)

    def _argument(self, read: "Callable[[_Reader], str]", *, bare: bool = False) -> str:
        """In braces. With `bare`, one letter, digit or symbol that came without them stays so."""
        token = next((token for token in iter(self._next, "") if token != " "), "")
        group = self._group() if token == "{" else None
        if group is not None:
            return f"{{{self._inner(group, read)}}}"
        start = self._place - 1
        for _ in range(commands.MATH_ARGUMENTS.get(commands.STAND_INS.get(token[1:], token)[1:], 0)):
            if self._next() == "{":  # as in x_\mathrm{max}
                self._group()
        latex = self._inner(self._tokens[start : self._place], read)
        is_simple = latex == token and re.fullmatch(
            r"[A-Za-z0-9*+-]|\\(alpha|beta|infty|circ|pm|ast|star)", token
        )
        return latex if bare and is_simple else f"{{{latex}}}"

    def _literal(self, token: str) -> str | None:
        """The text that a token stands for outside mathematics. None if it is markup."""
        if token == "{":
            return token if _closing(self._tokens, self._place - 1) is None else None
        if token in _MATH_ENDS:
            return None if self.formula_end(token) else token.lstrip("\\")
        if token == "~":  # a tie between words, but "about" before a number
            return None if self._peek().isalpha() and self._peek(-2) not in ("", " ") else token
        if token in ("^", "_") and self._peek() == "{":  # mathematics without its dollars
            return None
        if len(token) == 1:
            return token
        if token in (r"\\", *_SPACES):
            return " "
        if re.fullmatch(_IGNORED, token):
            return ""
        if len(token) == 2 and not token[1].isalpha():  # an escaped sign
            return token[1]
        return _letter(token) or None

    def formula_end(self, opener: str) -> int | None:
        closer, place = _MATH_ENDS[opener], self._place
        while place < len(self._tokens) and self._tokens[place] not in (closer, "$$"):
            if self._tokens[place] == "{":
                place = _closing(self._tokens, place) or place
            place += 1
        inside, after = "".join(self._tokens[self._place : place]), self._peek(place - self._place + 1)
        if place == len(self._tokens) or (opener == "$" and _are_signs(self._peek(-2), inside, after)):
            return None
        if self._tokens[place] != closer:  # one formula ends where the next begins
            self._tokens[place : place + 1] = ["$", "$"]
        return place

    def _text_command(self, token: str) -> str:
        name = commands.SYNONYMS.get(token[1:], token).removeprefix("\\")
        if token == "~":
            return token
        if token in ("^", "_"):
            return self._formula(token + self._argument(_Reader.math))
        if token == "{":
            inside = self._inner(self._group() or [], _Reader.text)
            # BibTeX changes the case in a group that starts with a backslash.
            return f"{{{{{inside}}}}}" if inside.startswith("\\") else f"{{{inside}}}"
        if token in _MATH_ENDS:
            return self._formula(
                self._inner(self._until(self.formula_end(token) or self._place), _Reader.math)
            )
        if name in commands.TEXT_SYMBOLS or name in commands.T1_SYMBOLS:
            is_letter = len(name) <= _LONGEST_LETTER_NAME
            if is_letter and self._peek() == " " and self._peek(1).islower():
                self._place += 1  # the space only ends the command, as in "Stra\ss e"
            return text_symbol(name)
        if name in commands.TEXT_STYLES or name == "text":
            return rf"\{'mbox' if name == 'text' else name}{self._argument(_Reader.text)}"
        if name in commands.FONT_SWITCHES or name in commands.TEXT_SWITCHES:
            if not self._depth:
                return ""
            return token if self._peek() == " " else token + " "
        if name in commands.MATH_SYMBOLS or name in commands.MATH_ARGUMENTS or name in commands.STAND_INS:
            return self._formula(self._math_item(token))
        if name == "ensuremath":
            return self._formula(self._argument(_Reader.math)[1:-1])
        word = protected(name, opens=False)
        return word + " " if self._peek() == "{" else word

    def _formula(self, math: str) -> str:
        """In braces, since a style would otherwise make \\Sigma into \\sigma."""
        spare = "".join(
            rf"\providecommand{{\{n}}}{{{commands.STAND_INS[n]}}}" for n in sorted(self._borrowed)
        )
        if not math.strip():
            return ""
        return f"{{{{{spare}${math}$}}}}" if spare else f"{{${math}$}}"

    def _math_item(self, token: str) -> str:
        token = commands.SYNONYMS.get(token[1:], token)
        group = self._group() if token == "{" else None
        if group is not None:
            inside = self._inner(group, _Reader.math)
            # TeX drops the braces around a lone accent, whose scripts then clash with those that follow.
            return "{" + inside + ("{}}" if re.match(_ACCENT_WITH_SCRIPT, inside) else "}")
        if token in (*_SPACES, r"\|", r"\{", r"\}", r"\_"):
            return token
        if re.fullmatch(_IGNORED, token) or token in ("$", "$$", "\\", r"\\"):
            return ""
        if token[0] == "\\" and token[1:].isalpha() and token.isascii():
            return self._math_command(token[1:])
        character = _letter(token) or token[-1]
        if character in _MATH_SIGNS:
            return _MATH_SIGNS[character]
        if character in "&%#${}":
            return "\\" + character
        if character.isascii() and character.isprintable() and character not in "^_'":
            return character
        spelled = escape(character)
        symbol = re.fullmatch(r"\{\\\((.*)\\\)\}", spelled)
        return symbol[1] if symbol else rf"\mbox{{{spelled}}}"

    def _degree(self) -> str:
        """Moves past the `[3]` of a root, if there is one."""
        found = re.match(r"\[[A-Za-z0-9]+\]", "".join(map(self._peek, range(len("[1000]")))))
        if not found:
            return ""
        self._place += len(found[0])
        return found[0]

    def _math_command(self, name: str) -> str:
        like = name
        if name in commands.STAND_INS:
            self._borrowed.add(name)
            like = commands.STAND_INS[name][1:]
        if like in commands.TEXT_STYLES:
            return rf"\{name}{self._argument(_Reader.text)}"
        count = commands.MATH_ARGUMENTS.get(like)
        if count:
            degree = self._degree() if name == "sqrt" else ""
            arguments = "".join(self._argument(_Reader.math) for _ in range(count))
            return rf"\{name}{degree}{arguments}"
        if name in commands.MATH_SYMBOLS or name in commands.FONT_SWITCHES or like != name:
            return "\\" + name
        if name == "ensuremath":
            return self._argument(_Reader.math)
        if name in commands.TEXT_SYMBOLS or name in commands.T1_SYMBOLS:
            return rf"\mbox{text_symbol(name)}"
        return "" if name in commands.TEXT_SWITCHES else rf"\mathrm{{{name}}}"
