"""Calls one of the author's functions: passes the arguments, and takes back what comes out."""

from collections.abc import Sequence
from typing import Final

from luv_build.compiler.front.builder import nothing
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import LOCAL_STORAGE
from luv_build.compiler.ir.vocabulary import Direction
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, error

from ..model import folding
from ..model import types as h
from ..model.context import Context
from ..model.entities import Function, Parameter, Refusal
from ..model.seams import Accessor, ObjectType
from ..model.values import Value
from ..rules import conversions, parts, places, slots
from . import instances
from .instances import PLAIN, Binding, Instance

_REACHED_IN_PLACE: Final = frozenset(
    {"private", "shared", "buffer", "task_payload", "incoming_payload", "incoming_callable_data"}
)


@slotted
class _Argument:
    """Or the object of a method. Its type and direction are the parameter's."""

    value: Value
    type: h.Type
    direction: Direction
    binding: Binding


def written_positions(function: Function) -> list[int]:
    return [at for at, parameter in enumerate(function.parameters) if parameter.direction != "in"]


def call(
    cx: Context,
    function: Function,
    args: Sequence[Value],
    span: Span,
    this: Value | None = None,
    wanted: bool = True,
) -> Value:
    """The arguments have been evaluated and settled. Defaults are added here."""
    parameters = function.parameters
    if len(args) < len(parameters):
        args = [*args, *[_default(cx, function, each) for each in parameters[len(args) :]]]
    values = [_as_argument(cx, args[at], parameter) for at, parameter in enumerate(parameters)]
    if function.takes_only_values and all(type(value) is Value for value in values):  # the commonest case
        instance = instances.instance(cx, function, (PLAIN,) * len(values), span)
        if not instance.wants_constants:
            return Value(
                function.result, _called(cx, instance, tuple([value.ir for value in values]), span, wanted)
            )
    arguments = [
        _Argument(value, each.type, each.direction, _binding(value, each.type, each.direction))
        for value, each in zip(values, parameters, strict=True)
    ]
    if function.owner:
        arguments.insert(0, _object(cx, function, function.owner, this, span))
    instance = _instance(cx, function, arguments, span)
    passing = _Passing(cx)
    for argument in arguments:
        passing.add(argument)
    return passing.perform(instance, function.result, arguments, span, wanted)


def _called(cx: Context, instance: Instance, args: tuple[n.Expr, ...], span: Span, wanted: bool) -> n.Expr:
    signature = instance.signature
    made = n.Call(signature.result, span, signature, args)
    return made if signature.pure and signature.result is not t.VOID else cx.perform(made, wanted)


def _object(cx: Context, function: Function, owner: h.Struct, this: Value | None, span: Span) -> _Argument:
    if this is None or not (isinstance(this.type, h.Struct) and this.type.way_to(owner) is not None):
        raise error(span, f"'{function.name}' is a method, and needs an object", "missing-object")
    this = parts.as_base(cx, this, owner)
    return _Argument(this, owner, "in", _binding(this, owner, "in"))


def _instance(cx: Context, function: Function, arguments: list[_Argument], span: Span) -> Instance:
    """What the first instance turns out to do may call for another, and change how arguments are passed."""
    instance = instances.instance(cx, function, [each.binding for each in arguments], span)
    rebound = bool(function.owner) and _bind_object(cx, arguments[0], instance.changes_this, span)
    for each in arguments if instance.wants_constants else ():
        if each.direction == "in" and folding.can_fold(each.value) and isinstance(each.value.ir, n.Constant):
            each.binding, rebound = Binding(constant=each.value.ir), True
    if rebound:
        instance = instances.instance(cx, function, [each.binding for each in arguments], span)
    cx.wanted_constants += instance.wants_constants and not cx.dead
    return instance


def _bind_object(cx: Context, this: _Argument, is_changed: bool, span: Span) -> bool:
    """Whether the method works on its object where that lies."""
    value = this.value
    this.direction = "inout" if is_changed else "in"
    if is_changed and value.readonly:  # the method works on a copy
        this.value = Value(value.type, cx.scratch(value.type.ir, span, "object", value.ir), "", value.slots)
        return False
    route = _route_in_memory(value)
    if route is None or (route.root.storage == "private" and not is_changed):
        return False
    this.binding = this.binding._replace(place=route)
    return True


def _default(cx: Context, function: Function, parameter: Parameter) -> Value:
    assert parameter.default is not None
    inner = cx.deeper(function.scope, parameter.span)  # which does not see the caller's names
    inner.out, inner.function, inner.hoisted = cx.out, cx.function, cx.hoisted
    value = inner.initial_value(parameter.default, parameter.type)
    cx.has_effects |= inner.has_effects
    return value


def _as_argument(cx: Context, arg: Value, parameter: Parameter) -> Value:
    """An input is converted now, and an output when it is copied."""
    is_kept = parameter.direction == "in" or (isinstance(arg, Accessor) and arg.by_reference)
    if is_kept and arg.type is parameter.type:
        return arg
    if parameter.direction == "in" or (arg.type.is_resource and parameter.direction == "inout"):
        return conversions.convert(cx, arg, parameter.type, f"the argument for '{parameter.name}'")
    if isinstance(arg.type, h.Struct) and arg.type.way_to(parameter.type):
        arg = parts.as_base(cx, arg, parameter.type)
    if conversions.cost(cx, parameter.type, arg.type) is None:
        message = f"the argument for '{parameter.name}' must be {parameter.type}, but is {arg.type}"
        raise error(arg.span, message, "type-mismatch")
    places.require_writable(arg)
    return arg


def _route_in_memory(value: Value) -> slots.Route | None:
    """DXC passes a pointer to what lies outside the caller's locals, so other invocations may share it."""
    path = value.ir
    if (
        isinstance(value, Accessor)
        or not value.type.has_data
        or (isinstance(path, n.Swizzle) and len(path.lanes) > 1)
    ):
        return None
    root = n.root_of(path)
    return (
        slots.route_of(path)[0]
        if isinstance(root, n.Ref) and root.variable.storage in _REACHED_IN_PLACE
        else None
    )


def _binding(value: Value, type_: h.Type, direction: Direction) -> Binding:
    if isinstance(value, Accessor) and value.by_reference:
        return Binding((), value)
    place = _route_in_memory(value) if direction != "in" and value.type is type_ else None
    if not value.type.slots or direction == "out":
        return Binding((), place) if place else PLAIN
    resources: list[slots.Route | t.Type] = []
    for path, (held, _) in zip(slots.paths_in(value), instances.resources_in(value.type, ""), strict=True):
        if not slots.is_known(path):
            resources.append(path.type)
            continue
        route = slots.route_of(path)[0]
        is_handle = isinstance(held, ObjectType) and held.passes_as_parameter and path.type is held.ir
        resources.append(path.type if is_handle and not route.index_count else route)
    return Binding(tuple(resources), place)


class _Passing:
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.args: list[n.Expr] = []
        self.by_reference: list[object] = []  # the variables passed as they are
        self.copies: list[tuple[Value, Value]] = []  # each place, and the temporary that stands in for it

    def add(self, argument: _Argument) -> None:
        value, type_, direction, binding = argument.value, argument.type, argument.direction, argument.binding
        if binding.constant or isinstance(binding.place, Accessor):
            return
        if binding.place:
            self.args += slots.route_of(value.ir)[1]
        elif type_.has_data and type_.ir.opaque:
            if not isinstance(value.ir, n.Ref):
                raise Refusal(value.span, f"a function can take a {type_} only as a whole variable")
            self.args.append(value.ir)
        elif type_.has_data:
            self.args.append(value.ir if direction == "in" else self.output(value, type_, direction))
        if binding.resources:
            for how, path in zip(binding.resources, slots.paths_in(value), strict=True):
                if slots.is_known(path):
                    self.args += slots.route_of(path)[1] if isinstance(how, slots.Route) else [path]

    def output(self, place: Value, type_: h.Type, direction: Direction) -> n.Expr:
        """The IR passes only whole locals by reference, so any other place is copied in and out."""
        cx, ir = self.cx, place.ir
        root = n.root_of(ir)
        is_local = isinstance(root, n.Ref) and root.variable.storage in LOCAL_STORAGE
        is_plain = is_local and ir.type is type_.ir and not isinstance(place, Accessor)
        if is_plain and isinstance(ir, n.Ref) and ir.variable not in self.by_reference:
            self.by_reference.append(ir.variable)
            places.note_write(cx, ir)
            return ir
        place = places.pinned(cx, place)
        # What the callee leaves unwritten keeps its value in DXC, and shaders rely on it.
        is_read = direction == "inout" or (is_local and place.type is type_)
        start = conversions.convert(cx, place, type_).ir if is_read else None
        copy = cx.scratch(type_.ir, ir.span, "argument", start)
        self.copies.append((place, Value(type_, copy, slots=place.slots)))
        return copy

    def perform(
        self, instance: Instance, result: h.Type, arguments: list[_Argument], span: Span, wanted: bool
    ) -> Value:
        cx, signature = self.cx, instance.signature
        indices = [
            [
                cx.scratch(t.UINT, span, "index")
                for _ in range(output.route.index_count if output.route else 0)
            ]
            for output in instance.outputs
        ]
        args = (*self.args, *[index for group in indices for index in group])
        ir = _called(cx, instance, args, span, wanted)
        for place, copy in self.copies:
            back = conversions.convert(cx, copy, place.type)
            if isinstance(place, Accessor):
                place.write(cx, back.ir, span)
            else:
                places.write(cx, place.ir, None, back.ir, place.span)
        if not (result.slots or instance.outputs):
            return Value(result, ir)
        returned = slots.fresh(cx, result.slots)
        for output, group in zip(instance.outputs, indices, strict=True):
            held = returned if output.argument < 0 else arguments[output.argument].value.slots
            if not held:
                raise Refusal(
                    span, f"'{signature.name}' assigns to a resource that is not held in a variable"
                )
            path = slots.path_along(output.route, group, span) if output.route else nothing(span)
            if output.handle >= 0:
                path = args[output.handle]
            if output.argument < 0:
                held[output.slot].path = path
            else:
                slots.hold(cx, held[output.slot], path, span)
        return Value(result, slots.current(returned[0], span) if result.is_resource else ir, slots=returned)
