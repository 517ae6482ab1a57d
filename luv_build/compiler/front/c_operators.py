"""The operators that languages like C share: their syntax nodes, and the parser of all above an operand."""

from typing import Final, Literal, get_args

from .. import limits
from ..ir.vocabulary import BinaryOperator
from ..slotted import slotted
from ..source import Span
from .token_reader import TokenReader

_LEVELS: Final = ("||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
PRECEDENCE: Final = {op: level for level, ops in enumerate(_LEVELS, start=1) for op in ops.split()}
ASSIGNMENTS: Final = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "<<=", ">>=", "&=", "|=", "^="})

# Only GLSL gives `^^` a meaning, and the IR does without it. The tables go from a token to its operator.
Infix = BinaryOperator | Literal["^^"]
BINARY: Final[dict[str, BinaryOperator]] = {op: op for op in get_args(BinaryOperator)}
_INFIX: Final[dict[str, Infix]] = {"^^": "^^", **BINARY}


@slotted
class Node:
    span: Span


@slotted
class Increment(Node):
    """`++` or `--`."""

    op: BinaryOperator  # "+" or "-"
    target: Node
    prefix: bool


@slotted
class Chain(Node):
    """Binary operators that apply from left to right."""

    first: Node
    links: list[tuple[Infix, Span, Node]]  # each operator, its place, and its right side


@slotted
class Conditional(Node):
    condition: Node
    chosen: Node
    other: Node


@slotted
class Assignment(Node):
    op: BinaryOperator | None
    target: Node
    value: Node


@slotted
class Comma(Node):
    parts: list[Node]


class OperatorParser(TokenReader):
    """`levels` has the binary operators that may stand here, which between template brackets are not all."""

    def unary(self) -> Node:
        """An operand, with its prefixes and postfixes."""
        raise NotImplementedError

    def expression(self) -> Node:
        start = self.at
        first = self.assignment()
        if self.tokens[self.at] != ",":
            return first
        parts = [first]
        while self.accept(","):
            parts.append(self.assignment())
        return Comma(self.since(start), parts)

    def assignment(self, levels: dict[str, int] = PRECEDENCE) -> Node:
        start = self.at
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.too_deep()
        left = self.unary()
        token = self.tokens[self.at]
        if token in levels:
            left = self.chain(left, start, 1, levels)
            token = self.tokens[self.at]
        if token == "?":
            self.at += 1
            chosen = self.expression()
            self.expect(":")
            other = self.assignment(levels)
            left = Conditional(self.since(start), left, chosen, other)
        elif token in ASSIGNMENTS:
            self.at += 1
            value = self.assignment(levels)
            left = Assignment(self.since(start), BINARY.get(token[:-1]), left, value)
        self.depth -= 1
        return left

    def chain(self, first: Node, start: int, weakest: int, levels: dict[str, int]) -> Node:
        links: list[tuple[Infix, Span, Node]] = []
        while (level := levels.get(op := self.tokens[self.at], 0)) >= weakest:
            self.at += 1
            operand_start = self.at
            operand = self.unary()
            if levels.get(self.tokens[self.at], 0) > level:
                operand = self.chain(operand, operand_start, level + 1, levels)
            links.append((_INFIX[op], self.spans[operand_start - 1], operand))
        return Chain(self.since(start), first, links)
