"""The syntax tree. It knows no names, so one parse serves wherever the same tokens appear."""

from __future__ import annotations

import typing

from luv_build.compiler.front.c_operators import BINARY as BINARY
from luv_build.compiler.front.c_operators import Assignment as Assignment
from luv_build.compiler.front.c_operators import Chain as Chain
from luv_build.compiler.front.c_operators import Comma as Comma
from luv_build.compiler.front.c_operators import Conditional as Conditional
from luv_build.compiler.front.c_operators import Increment as Increment
from luv_build.compiler.front.c_operators import Infix as Infix
from luv_build.compiler.front.c_operators import Node as Node
from luv_build.compiler.ir.vocabulary import UnaryOperator
from luv_build.compiler.slotted import slotted

# The IR does without a unary `+`. The table goes from a token to its operator.
Prefix = UnaryOperator | typing.Literal["+"]
UNARY: dict[str, UnaryOperator] = {op: op for op in typing.get_args(UnaryOperator)}


# Expressions.


@slotted
class Literal(Node):
    text: str  # a number, `true`, `false` or a string


@slotted
class Name(Node):
    text: str


@slotted
class Dot(Node):
    """A member or a swizzle."""

    base: Node
    name: str


@slotted
class Length(Node):
    base: Node
    is_wide: bool = False  # `length64()`


@slotted
class Subscript(Node):
    base: Node
    index: Node | None  # None only in the type of an array constructor


@slotted
class CallExpression(Node):
    """Of a function or a constructor."""

    name: str
    dimensions: list[Node | None]
    args: list[Node]


@slotted
class FloatTable(Node):
    """A vector or matrix with a literal for each float. A neural network's weights are thousands of these."""

    name: str
    numbers: tuple[float, ...]


@slotted
class UnaryExpression(Node):
    op: Prefix
    operand: Node


@slotted
class InitializerList(Node):
    parts: list[Node]


# Declarations.


@slotted
class Qualifier(Node):
    """A keyword, or one item of a `layout(…)`."""

    word: str
    in_layout: bool = False
    value: Node | None = None


@slotted
class TypeName(Node):
    name: str
    dimensions: list[Node | None]
    members: list[VariableDeclaration] | None = None  # where it defines a struct


@slotted
class SpirvForm(Node):
    """Such as `spirv_type(capabilities = [9], id = 22, 16)`. Of a qualifier, it is the `value`."""

    word: str
    named: dict[str, list[Node]]
    arguments: list[Node]


@slotted
class GenericType(TypeName):
    """`coopmat<…>` and `vector<…>`, which have `arguments`, or `spirv_type(…)`."""

    arguments: typing.Sequence[Node] = ()
    form: SpirvForm | None = None


@slotted
class GenericConstructor(Node):
    type: GenericType
    args: list[Node]


@slotted
class Declarator(Node):
    name: str
    dimensions: list[Node | None]
    initializer: Node | None = None


@slotted
class VariableDeclaration(Node):
    qualifiers: list[Qualifier]
    type: TypeName
    declarators: list[Declarator]


@slotted
class InterfaceBlock(Node):
    qualifiers: list[Qualifier]
    name: str
    members: list[VariableDeclaration]
    instance: Declarator | None


@slotted
class Requalification(Node):
    """`invariant gl_Position;`, or with no names, `layout(local_size_x = 8) in;`."""

    qualifiers: list[Qualifier]
    names: list[Name]


@slotted
class DefaultPrecision(Node):
    precision: str
    type: TypeName


@slotted
class FunctionDeclaration(Node):
    qualifiers: list[Qualifier]
    result: TypeName
    name: str
    parameters: list[VariableDeclaration]  # one declarator each, perhaps without a name
    attributes: list[str]
    body: Compound | None


# Statements. An expression or a declaration stands for itself.


@slotted
class Compound(Node):
    statements: list[Node]


@slotted
class IfStatement(Node):
    arms: list[tuple[Node, Node]]
    otherwise: Node | None
    attributes: list[str]


@slotted
class LoopStatement(Node):
    init: Node | None
    test: Node | None  # an expression, or a declaration with an initializer
    step: Node | None
    body: Node
    test_first: bool
    attributes: list[str]


@slotted
class SwitchStatement(Node):
    selector: Node
    body: Compound
    attributes: list[str]


@slotted
class Label(Node):
    value: Node | None  # None for `default`


@slotted
class Jump(Node):
    word: str
    value: Node | None = None


@slotted
class UnreadableStatement(Node):
    """A statement with a syntax error, which has been reported. It may have declared these names."""

    names: list[str]
