"""Expressions and statements. The package's docstring says when each is evaluated."""

from __future__ import annotations

from typing import Any

from ..slotted import slotted
from ..source import Span
from .module import Builtin, Signature, Variable
from .types import Type
from .vocabulary import BinaryOperator, BranchHint, DiscardKind, LoopHint, TextureAction, UnaryOperator

# A bool, an int in its type's range, a float rounded to its type, or a tuple of the values of `parts`.
# Python calls 0, 0.0, -0.0 and False equal, so a value alone is no key.
Value = Any


@slotted
class Expr:
    type: Type
    span: Span


@slotted
class Constant(Expr):
    value: Value
    origin: Variable | None = None  # the global or immutable local that the author named here
    # The value with its floats in double precision. Where a front end gives its literals one, folding
    # goes on from it, so that a constant expression is rounded only once, as glslang's is.
    unrounded: Value = None


@slotted
class Ref(Expr):
    variable: Variable


@slotted
class Member(Expr):
    base: Expr
    index: int


@slotted
class Index(Expr):
    """Of an array, matrix or vector, which need not be in memory, by an integer of any type."""

    base: Expr
    index: Expr


@slotted
class Swizzle(Expr):
    """Of a vector that is not itself a swizzle. One lane gives a scalar."""

    base: Expr
    lanes: tuple[int, ...]


@slotted
class Deref(Expr):
    """The block that a `Pointer` points to; only ever the base of a `Member`."""

    pointer: Expr


@slotted
class ArrayLength(Expr):
    """The length, as an int or an int64_t, of the open array that the `Member` `base` names."""

    base: Member


@slotted
class Unary(Expr):
    """`-` on any numbers (matrices too), `~` on integers, `!` on bools; lane by lane."""

    op: UnaryOperator
    operand: Expr


@slotted
class Binary(Expr):
    """Both sides have one scalar type, except in shifts.

    + - * / % & | ^   lane by lane, on equal types or with a scalar on either side. `*` between matrices
                      and vectors is the linear product. `%` is for integers and takes the divisor's
                      sign; a driver may differ on a negative operand, where the built-ins `floorMod`
                      and `rem` are exact. `&` and `|` also take bools, and evaluate both sides.
    << >>             any integers; the count is a scalar or has the value's lanes
    < <= > >=         scalars
    == !=             whole values of one type, aggregates too, giving one bool
    && ||             bool scalars, lazily
    """

    op: BinaryOperator
    left: Expr
    right: Expr


@slotted
class Select(Expr):
    """`condition ? chosen : other` with a bool scalar, on any type that is not opaque."""

    condition: Expr
    chosen: Expr
    other: Expr


@slotted
class Convert(Expr):
    """Changes the scalar type of a scalar, vector or matrix, keeping its shape.

    Also a `Pointer` to another, and to or from `uint64_t` or `uvec2`; and either of those to an
    acceleration structure. To its operand's own type, it gives a relaxed value full precision.
    """

    operand: Expr


@slotted
class Construct(Expr):
    """Puts a value together, converting nothing.

    vector          scalars and vectors whose lanes add up, or one scalar for every lane
    matrix          its columns; one scalar for the diagonal; or one matrix, cut or grown with identity
    array, struct   one argument a part
    combined image  a texture and a sampler; only ever the image of a `TextureOp`
    """

    args: tuple[Expr, ...]


@slotted
class Call(Expr):
    signature: Signature  # `Module.functions` has the body
    args: tuple[Expr, ...]


@slotted
class Intrinsic(Expr):
    """A built-in function, with the exact types of one of its overloads."""

    builtin: Builtin
    args: tuple[Expr, ...]


@slotted
class TextureOp(Expr):
    """Anything done with an `Image`.

    sample      combined image. Without `lod` or `gradients` the level comes from derivatives, or is 0
                in a stage that has none
    gather      combined image; four texels of `component`, or four comparisons
    query_lod   combined image; a vec2
    fetch       combined image or texture; `lod` is an int, there unless the image has no levels
    load        storage image, or subpass input (no coordinate)
    store       storage image; has an effect
    texel       storage image; one texel's place, only ever the first argument of an atomic
    size        any image, at `lod` if it has levels; ints, the layers last; a cube has two axes
    levels, samples     an int

    A `coordinate` has one lane an axis and then the layer, or the divisor if `projective`. It is
    float for the first three and int for the rest, where a cube's third lane is `layer * 6 + face`.
    Texels have four lanes, and a sample with `reference` has one.
    """

    op: TextureAction
    image: Expr
    coordinate: Expr | None = None
    projective: bool = False  # divides `reference` too
    reference: Expr | None = None  # the depth to compare with
    bias: Expr | None = None
    lod: Expr | None = None
    min_lod: Expr | None = None
    gradients: tuple[Expr, Expr] | None = None
    offset: Expr | None = None  # constant, except in a gather; there it may also be four, as an array
    sample: Expr | None = None
    component: int = 0
    value: Expr | None = None


def has_effects(expr: Expr) -> bool:
    """Whether this node itself does more than give a value. Its operands never do."""
    if isinstance(expr, Call):
        return not expr.signature.pure
    if isinstance(expr, Intrinsic):
        return expr.builtin.effects
    return isinstance(expr, TextureOp) and expr.op == "store"


def root_of(place: Expr) -> Expr:
    """What a chain of members, indices and swizzles starts from: for a place, a `Ref` or `Deref`."""
    while isinstance(place, (Member, Index, Swizzle)):
        place = place.base
    return place


@slotted
class Stmt:
    span: Span


# Every list of statements is a scope. `Loop.init` reaches over its loop, and `prelude` over `test`.
Body = tuple[Stmt, ...]


@slotted
class Declare(Stmt):
    """A local. Without a value it is undefined, anew each time a loop comes by."""

    variable: Variable
    value: Expr | None = None


@slotted
class Assign(Stmt):
    """`target = value`, or with `op`, `target = target op value` as in `Binary`.

    The target is a chain of `Member` and `Index` on a `Ref` or `Deref`, and may end in a `Swizzle`
    without repeats. Only the lanes named are written.
    """

    target: Expr
    value: Expr
    op: BinaryOperator | None = None


@slotted
class Evaluate(Stmt):
    """For its effects."""

    value: Expr


@slotted
class Block(Stmt):
    body: Body


@slotted
class If(Stmt):
    """A whole `if`, `else if`, `else` chain. There may be thousands of arms."""

    arms: tuple[tuple[Expr, Body], ...]
    otherwise: Body = ()
    hint: BranchHint | None = None


@slotted
class Loop(Stmt):
    """`init`, then rounds of: `prelude`, leave unless `test`, `body`, `step`.

    Without `test_first` a round is `body`, `prelude`, leave unless `test`, as in `do … while`.
    `Continue` goes to the end of `body`. Only `body` holds jumps.
    """

    init: Body
    prelude: Body  # the effects within the author's condition
    test: Expr | None
    step: Body
    body: Body
    test_first: bool = True
    hint: LoopHint | None = None


@slotted
class Case:
    values: tuple[int, ...]
    is_default: bool
    body: Body  # falls through to the next case unless it jumps


@slotted
class Switch(Stmt):
    selector: Expr  # an int or uint
    cases: tuple[Case, ...]
    hint: BranchHint | None = None


@slotted
class Break(Stmt):
    """Leaves the innermost loop or switch."""


@slotted
class Continue(Stmt):
    """Ends this round of the innermost loop."""


@slotted
class Return(Stmt):
    value: Expr | None = None


@slotted
class Discard(Stmt):
    """`discard`, `terminateInvocation`, or `demote`, after which the invocation goes on as a helper."""

    kind: DiscardKind = "discard"


@slotted
class Print(Stmt):
    """`debugPrintfEXT`, or `abortEXT`, which is only for SPIR-V and stops the device."""

    format: str
    args: tuple[Expr, ...]
    aborts: bool = False
