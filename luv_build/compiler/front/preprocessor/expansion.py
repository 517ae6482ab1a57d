"""Expands macros. Tokens and their spans travel in two lists, so that runs of them move as slices."""

from typing import Final

from mypy_extensions import mypyc_attr

from luv_build.compiler import limits
from luv_build.compiler.diagnostics import CompileError
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, error

from .lexicon import NAME_START, Lexicon, escaped
from .macros import FILE, LINE, Macro, Tight
from .segments import Chunk, joined

_LONGEST_TOKEN: Final = 1024
_KEPT_EXPANSIONS: Final = 48  # of one chunk
_OF_CALLS: Final = frozenset("(,)")

_Text = tuple[list[str], list[Span]]


@slotted
class Expansion:
    """It holds wherever the macros that it met are the same, and none of its other names is a macro."""

    chunk: Chunk
    macros: dict[str, Macro]
    others: frozenset[str]
    cost: int
    lines: list[tuple[Span, int]]  # what each `__LINE__` gave

    def holds(self, macros: dict[str, Macro]) -> bool:
        if not (self.macros.items() <= macros.items() and macros.keys().isdisjoint(self.others)):
            return False
        return not self.lines or all(_line(span) == line for span, line in self.lines)


class UnfinishedCall(CompileError):
    """A macro's arguments run past the end of the chunk; the next one may close them."""


@mypyc_attr(native_class=False)
class _Spent(str):
    """A macro's name, met within its own expansion, which is never expanded again."""


class _Pending:
    """The tokens that are still to be read, the next one last."""

    __slots__ = ("ends", "open", "spans", "tokens")

    def __init__(self, tokens: list[str], spans: list[Span], open_: set[str]) -> None:
        self.tokens = tokens[::-1]
        self.spans = spans[::-1]
        self.open = open_  # the macros whose replacements are being read
        self.ends: list[tuple[int, str]] = []  # for each of those, the index of its last token

    def reach(self, at: int) -> None:
        """Closes the macros that end before this token."""
        while self.ends and self.ends[-1][0] > at:
            self.open.discard(self.ends.pop()[1])

    def push(self, name: str, tokens: list[str], spans: list[Span]) -> None:
        self.open.add(name)
        self.ends.append((len(self.tokens), name))
        self.tokens += tokens[::-1]
        self.spans += spans[::-1]

    def drop_from(self, at: int) -> None:
        del self.tokens[at:]
        del self.spans[at:]


class Expander:
    """Expands chunks under a table of macros, within one compile's budget of tokens."""

    def __init__(self, macros: dict[str, Macro], consulted: set[str], lexicon: Lexicon) -> None:
        self.macros = macros
        self.all_consulted = consulted
        self.lexicon = lexicon
        self.spent = 0
        # Of the chunk being expanded:
        self.seen: set[str] = set()  # the tokens that were looked for among the macros
        self.open: set[str] = set()
        self.lines: list[tuple[Span, int]] = []
        self.operator = ""  # `defined`, in a condition
        self.depth = 0

    def expand(self, chunk: Chunk, in_condition: bool = False) -> Chunk:
        names = chunk.names
        if self.macros.keys().isdisjoint(names) and not (in_condition and "defined" in names):
            self.all_consulted |= names
            return chunk
        expansions: list[Expansion] = chunk.expansions
        for known in expansions:
            if known.holds(self.macros):
                self.all_consulted.update(known.macros, known.others)
                self.spent += known.cost
                if self.spent > limits.EXPANDED_TOKENS:
                    self.spend(0, chunk.spans[0])
                return known.chunk
        self.seen, self.open, self.lines, self.depth = set(), set(), [], 0
        self.operator = "defined" if in_condition else ""
        before = self.spent
        try:
            tokens, spans = self._rescan(chunk.tokens, chunk.spans)
        except CompileError:
            # Where it stopped is not known, so all that it may have looked at counts.
            for name in self.seen & self.macros.keys():
                self.seen.update(self.macros[name].body)
            self.all_consulted |= names | self._names_seen()
            raise
        result = Chunk(list(map(str, tokens)), spans)
        consulted = result.names | self._names_seen()
        self.all_consulted |= consulted
        met = {name: self.macros[name] for name in self.macros.keys() & consulted}
        expansions.insert(
            0, Expansion(result, met, consulted.difference(met), self.spent - before, self.lines)
        )
        del expansions[_KEPT_EXPANSIONS:]
        return result

    def spend(self, cost: int, span: Span) -> None:
        self.spent += cost
        if self.spent > limits.EXPANDED_TOKENS:
            message = f"macros expand to more than the limit of {limits.EXPANDED_TOKENS:,} tokens"
            raise error(span, message, "expansion-too-large")

    def _names_seen(self) -> set[str]:
        return {str(token) for token in self.seen if token[0] in NAME_START}

    def _is_final(self, tokens: list[str]) -> bool:
        return self.macros.keys().isdisjoint(tokens) and not (self.operator and self.operator in tokens)

    def _rescan(self, text: list[str], text_spans: list[Span]) -> _Text:
        macros, operator = self.macros, self.operator
        pending = _Pending(text, text_spans, self.open)
        tokens, spans = pending.tokens, pending.spans
        done: list[str] = []
        done_spans: list[Span] = []
        while tokens:
            token, span = tokens.pop(), spans.pop()
            if (token in macros or token == operator) and type(token) is not _Spent:
                self.seen.add(token)
                if pending.ends:
                    pending.reach(len(tokens))
                macro = macros.get(token)
                if macro is None:
                    token = self._defined(pending, span)
                elif macro is LINE:
                    self.lines.append((span, _line(span)))
                    token = str(_line(span))
                elif macro is FILE:
                    token = f'"{escaped(span[0].path)}"'
                elif token in self.open:
                    token = _Spent(token)
                elif macro.parameters is None or (tokens and tokens[-1] == "("):
                    new, new_spans = self._replace(token, macro, span, pending)
                    self.spend(len(new) + 1, span)
                    if self._is_final(new):
                        done += new
                        done_spans += new_spans
                    else:
                        pending.push(token, new, new_spans)
                    continue
            done.append(token)
            done_spans.append(span)
        pending.reach(-1)
        return done, done_spans

    def _defined(self, pending: _Pending, span: Span) -> str:
        following = pending.tokens[:-4:-1]
        bracketed = following[:1] == ["("]
        name = following[bracketed] if len(following) > bracketed else "?"
        if name[0] not in NAME_START or (bracketed and following[2:] != [")"]):
            raise error(span, "'defined' needs one macro's name", "invalid-condition")
        pending.drop_from(len(pending.tokens) - (3 if bracketed else 1))
        self.seen.add(name)
        return "1" if name in self.macros else "0"

    def _arguments(self, name: str, most: int, span: Span, pending: _Pending) -> tuple[list[_Text], Span]:
        """The arguments of a call whose `(` comes next, and its span. Number `most` takes all the rest."""
        tokens, spans, open_ = pending.tokens, pending.spans, self.open
        arguments: list[_Text] = []
        first, depth = len(tokens) - 2, 0
        for at in range(first, -1, -1):
            token = tokens[at]
            if token not in _OF_CALLS:
                if token in open_:
                    pending.reach(at)
                    if token in open_:
                        tokens[at] = _Spent(token)
            elif token == "(":
                depth += 1
            elif depth:
                depth -= token == ")"
            elif token == ")" or len(arguments) + 1 != most:
                arguments.append((tokens[first:at:-1], spans[first:at:-1]))
                first = at - 1
                if token == ")":
                    self.spend(len(tokens) - at - len(arguments) - 1, span)
                    span = joined(span, spans[at])
                    pending.reach(at)
                    pending.drop_from(at)
                    return arguments, span
        raise UnfinishedCall(
            *error(span, f"the call of '{name}' has no closing ')'", "macro-arguments").diagnostics
        )

    def _replace(self, name: str, macro: Macro, span: Span, pending: _Pending) -> _Text:
        parameters = macro.parameters
        written: dict[str, _Text] = {}
        if parameters is not None:
            most = len(parameters) if macro.variadic else 0
            arguments, span = self._arguments(name, most, span, pending)
            if len(arguments) == most - 1:
                arguments.append(([], []))
            if len(arguments) != len(parameters) and (parameters or len(arguments) > 1 or arguments[0][0]):
                message = f"the macro '{name}' takes {len(parameters)} arguments, not {len(arguments)}"
                raise error(span, message, "macro-arguments")
            written = dict(zip(parameters, arguments, strict=False))
        if macro.has_operators:
            return self._substitute_with_operators(name, macro, written, span)
        return self._substitute(macro, written, span) if written else (macro.body, [span] * len(macro.body))

    def _substitute(self, macro: Macro, written: dict[str, _Text], span: Span) -> _Text:
        expanded: dict[str, _Text] = {}
        tokens: list[str] = []
        spans: list[Span] = []
        for token in macro.body:
            if token in written:
                if token not in expanded:
                    expanded[token] = self._expand_argument(written[token], span)
                part, part_spans = expanded[token]
                tokens += _tightened(part) if type(token) is Tight else part
                spans += part_spans
                if len(tokens) > limits.EXPANDED_TOKENS:
                    self.spend(len(tokens), span)
            else:
                tokens.append(token)
                spans.append(span)
        return tokens, spans

    def _substitute_with_operators(
        self, name: str, macro: Macro, written: dict[str, _Text], span: Span
    ) -> _Text:
        expanded: dict[str, _Text] = {}
        tokens: list[str] = []
        spans: list[Span] = []
        left_is_empty = True
        around = ["", *macro.body, ""]
        for before, token, after in zip(around, macro.body, around[2:], strict=False):
            if token == "##" or (token == "#" and after in written):
                if token == "##" and not (before and after):
                    raise error(span, f"'##' in '{name}' needs a token on each side", "invalid-paste")
                continue
            if token not in written:
                part, part_spans = [token], [span]
            elif before == "#":
                part, part_spans = [self._string(*written[token])], [span]
            elif "##" in (before, after):
                part, part_spans = written[token]
            else:
                if token not in expanded:
                    expanded[token] = self._expand_argument(written[token], span)
                part, part_spans = expanded[token]
            if before == "##" and part and not left_is_empty:
                tokens[-1], spans[-1] = _paste(tokens[-1], part[0], span, self.lexicon), span
                self.seen.add(tokens[-1])
                tokens += part[1:]
                spans += part_spans[1:]
            else:
                tokens += _tightened(part) if type(token) is Tight else part
                spans += part_spans
            left_is_empty = not part and (left_is_empty or before != "##")
            if len(tokens) > limits.EXPANDED_TOKENS:
                self.spend(len(tokens), span)
        return tokens, spans

    def _string(self, tokens: list[str], spans: list[Span]) -> str:
        if not self.lexicon.exact_strings:
            return '"' + " ".join(tokens) + '"'
        words = []
        for at, token in enumerate(tokens):
            is_tight = at == 0 or type(token) is Tight or _touch(spans[at - 1], spans[at])
            words.append(("" if is_tight else " ") + (escaped(token) if token[0] in "'\"" else token))
        return '"' + "".join(words) + '"'

    def _expand_argument(self, argument: _Text, span: Span) -> _Text:
        if self.depth >= limits.NESTING:
            raise error(
                span, f"macro calls nest deeper than the limit of {limits.NESTING}", "nesting-too-deep"
            )
        if not self._is_final(argument[0]):
            self.depth += 1
            argument = self._rescan(argument[0], argument[1])
            self.depth -= 1
        self.seen.update(argument[0])  # a later macro may drop these, or paste them
        return argument


def _line(span: Span) -> int:
    return span[0].position(span[1])[0]


def _touch(left: Span, right: Span) -> bool:
    return left[0] is right[0] and left[2] == right[1]


def _tightened(tokens: list[str]) -> list[str]:
    return [Tight(tokens[0]), *tokens[1:]] if tokens and type(tokens[0]) is str else tokens


def _paste(left: str, right: str, span: Span, lexicon: Lexicon) -> str:
    pasted = left + right
    if len(pasted) > _LONGEST_TOKEN:
        raise error(span, f"'##' makes a token longer than the limit of {_LONGEST_TOKEN}", "invalid-paste")
    if not lexicon.token.fullmatch(pasted):
        raise error(span, f"pasting '{left}' and '{right}' does not make one token", "invalid-paste")
    return Tight(pasted) if type(left) is Tight else pasted
