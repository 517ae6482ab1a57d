"""The syntax tree. Names are not resolved in it, so one parse serves many variants."""

from __future__ import annotations

from typing import Final, NamedTuple

from luv_build.compiler.front.c_operators import BINARY as BINARY
from luv_build.compiler.front.c_operators import Assignment as Assignment
from luv_build.compiler.front.c_operators import Chain as Chain
from luv_build.compiler.front.c_operators import Comma as Comma
from luv_build.compiler.front.c_operators import Conditional as Conditional
from luv_build.compiler.front.c_operators import Increment as Increment
from luv_build.compiler.front.c_operators import Node as Node
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span

# Names and types.


@slotted
class Name(Node):
    """`text`, `text<arguments>` or `qualifier::text`. The qualifier of `::text` has an empty text."""

    text: str
    arguments: list[Node] | None = None  # each a `TypeName` or an expression; a `Name` may be either
    qualifier: Name | None = None


# Goes before the order that `#pragma pack_matrix` has set, to make the first of a type's modifiers.
BY_PRAGMA: Final = "pragma "


@slotted
class TypeName(Node):
    base: Node  # a `Name`, `StructDefinition` or `EnumDefinition`
    modifiers: dict[str, Span]  # all the words around it, such as `static`, `inout` and `row_major`
    dimensions: list[Node | None]  # only where no declarator follows, as in a cast


# Expressions.


@slotted
class Literal(Node):
    text: str  # a number, a character, `true` or `false`


@slotted
class StringLiteral(Node):
    text: str  # without its quotes and escapes


@slotted
class Dot(Node):
    """A member, a swizzle, or the method of a call."""

    base: Node
    name: Name


@slotted
class Subscript(Node):
    base: Node
    index: Node


@slotted
class CallExpression(Node):
    """Of a function, a method, a constructor or an `operator()`."""

    callee: Node
    args: list[Node]


@slotted
class Cast(Node):
    type: TypeName
    operand: Node


@slotted
class SizeOf(Node):
    operand: Node  # a type or an expression


@slotted
class UnaryExpression(Node):
    op: str
    operand: Node


@slotted
class InitializerList(Node):
    parts: list[Node]


# What is written around a declaration.


@slotted
class Attribute(Node):
    """`[name(args)]` or `[[name(args)]]`."""

    name: str  # in lower case, with its namespace, as in "vk::binding"
    args: list[Node]


class Semantic(NamedTuple):
    text: str  # as written, with its index
    span: Span


class Register(NamedTuple):
    """`register(t3, space1)`. In `register(space1)` the letter is empty."""

    letter: str  # in lower case
    number: int
    space: int | None
    profile: str  # the `ps` of `register(ps, t0)`, or nothing
    span: Span


class PackOffset(NamedTuple):
    offset: int  # in bytes
    span: Span


@slotted
class Annotations:
    """What follows a name, each after a colon."""

    semantic: Semantic | None = None
    registers: tuple[Register, ...] = ()
    packoffset: PackOffset | None = None


NO_ANNOTATIONS: Final = Annotations()


# Declarations.


@slotted
class Declarator(Node):
    name: str  # empty for a parameter that has none
    dimensions: list[Node | None]
    annotations: Annotations = NO_ANNOTATIONS
    initializer: Node | None = None  # for a parameter, its default
    bits: Node | None = None  # the width of a bit field
    path: Name | None = None  # the name as written, if that has a qualifier or template arguments


@slotted
class VariableDeclaration(Node):
    """Of variables, fields or one parameter. It has no declarators where it only defines a type."""

    attributes: list[Attribute]
    type: TypeName
    declarators: list[Declarator]


@slotted
class FunctionDeclaration(Node):
    attributes: list[Attribute]
    result: TypeName
    name: Name  # an operator's is spelt like "operator+"
    parameters: list[VariableDeclaration]
    annotations: Annotations
    body: Compound | None
    callees: tuple[str, ...]  # the plain names that its body calls


@slotted
class StructDefinition(Node):
    name: Name  # with an empty text if it has none, and with arguments if it specializes a template
    base: Name | None
    members: list[Node] | None  # None: it is only declared


@slotted
class EnumDefinition(Node):
    name: str
    scoped: bool  # `enum class`
    underlying: TypeName | None
    enumerators: list[Declarator]


@slotted
class BufferDeclaration(Node):
    attributes: list[Attribute]
    word: str  # `cbuffer` or `tbuffer`
    name: str
    annotations: Annotations
    members: list[Node]


@slotted
class Namespace(Node):
    name: str
    members: list[Node]


@slotted
class Typedef(Node):
    """Also `using name = type`."""

    type: TypeName
    declarators: list[Declarator]


@slotted
class Using(Node):
    name: Name
    whole_namespace: bool


@slotted
class TemplateParameter(Node):
    name: str
    type: TypeName | None  # None: it stands for a type
    default: Node | None


@slotted
class TemplateDeclaration(Node):
    parameters: list[TemplateParameter]
    declaration: Node


@slotted
class StaticAssert(Node):
    condition: Node
    message: str


# Statements. An expression may stand for one.


@slotted
class Compound(Node):
    statements: list[Node]
    tokens: list[str]  # which show what a function calls before it has been checked


@slotted
class IfStatement(Node):
    """A whole `else if` chain. A condition, here and below, may be a `VariableDeclaration`."""

    arms: list[tuple[Node, Node]]
    otherwise: Node | None
    attributes: list[Attribute]


@slotted
class LoopStatement(Node):
    init: Node | None
    test: Node | None
    step: Node | None
    body: Node
    test_first: bool
    attributes: list[Attribute]


@slotted
class SwitchStatement(Node):
    selector: Node
    body: Compound
    attributes: list[Attribute]


@slotted
class Label(Node):
    value: Node | None  # None: `default`


@slotted
class Jump(Node):
    word: str
    value: Node | None


@slotted
class Unreadable(Node):
    """Stands for text with a syntax error. It may have declared any of `names`."""

    names: list[str]
