"""Gives programs the axes that their sources list themselves, and settles the rules that name those.

It also sees where a source is not in the language that its suffix picks, since the axis depends on that.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from importlib import import_module
from math import prod
from typing import NamedTuple

from luv_build.compiler.api import File
from luv_build.compiler.diagnostics import CompileError, Diagnostic, Note, Site, suggestion
from luv_build.compiler.front import has_later_suffix, language_despite_suffix, language_of
from luv_build.compiler.source_language import OwnAxis

from ..manifest import limits
from ..manifest.model import Axis, Exclude, Label, Program, Value
from ..sources.inputs import Input, Inputs, Tokens


class Stated(NamedTuple):
    """What one source says of its language, and of that language's axis."""

    axis: Axis | None = None
    is_known: bool = True  # False: the source is missing or has a mistake, which its compile reports
    language: str | None = None  # for `StageSource.language`


_NOTHING, _UNKNOWN = Stated(), Stated(is_known=False)


def _stated(path: str, language: str | None, inputs: Inputs) -> Stated:
    found = inputs.lookup(path)
    language = language or language_despite_suffix(path, found.data)
    return _own_axis(found, language_of(path, language).own_axis)._replace(language=language)


def _own_axis(found: Input, own: OwnAxis | None) -> Stated:
    if own is None:
        return _NOTHING
    if found.data is None:
        return _UNKNOWN
    if not re.match(own.pattern, found.data):
        return _NOTHING
    try:
        sites: Mapping[str, Site] = import_module(own.reader).stated_values(File(found.name, found.data))
    except CompileError:
        return _UNKNOWN
    values = tuple(Value(label, {own.name: label}) for label in sites)
    return Stated(Axis(own.name, values, next(iter(sites.values())))) if values else _NOTHING


class OwnAxes:
    """It reads only the sources of the programs that it is given, which their build reads anyway."""

    def __init__(self) -> None:
        self._sources: dict[str, dict[str | None, Stated]] = {}  # by path and stated language
        self._tokens: dict[str, str] = {}
        self._mistakes: list[Diagnostic] = []
        # A glob's rule serves all of its matches, so a value need only be one of some match.
        self._named: dict[tuple[Site, str, Label], set[Label]] = {}  # with the values that were on offer
        self._excused: set[Site] = set()

    @property
    def files(self) -> Tokens:
        return dict(self._tokens)

    def is_current(self, inputs: Inputs, doubted: Collection[str] | None) -> bool:
        """An edit that leaves a source's axis as it was needs no new plan."""
        tokens = self._tokens
        if doubted is not None:
            tokens = {path: tokens[path] for path in doubted if path in tokens}
        for path in list(inputs.differing(tokens)):
            if any(_stated(path, language, inputs) != then for language, then in self._sources[path].items()):
                return False
            self._tokens[path] = inputs.lookup(path).token
        return True

    def added_to(self, program: Program, inputs: Inputs) -> Program:
        is_known = True
        first: dict[str, Axis] = {}
        sources = []
        for source in program.sources:
            axis, is_read, language = self._of(source.path, source.language, inputs)
            sources.append(source if language == source.language else source._replace(language=language))
            is_known &= is_read
            if axis and _labels(first.setdefault(axis.name, axis)) != _labels(axis):
                message = f"the stages of '{program.name}' list different values for the axis '{axis.name}'"
                notes = (Note("the other list is here", first[axis.name].site),)
                self._mistakes.append(Diagnostic(message, "conflicting-axes", axis.site, notes))
        program = program._replace(sources=tuple(sources))
        declared = {axis.name for axis in program.axes}
        for axis in first.values():
            program = self._with_axis(program, axis)
        if program.excludes or program.per_target:
            return self._with_settled_rules(program, declared, is_known)
        return program

    def _of(self, path: str, language: str | None, inputs: Inputs) -> Stated:
        if not (language_of(path, language).own_axis or has_later_suffix(path)):
            return Stated(language=language)
        known = self._sources.setdefault(path, {})
        if language not in known:
            self._tokens[path], known[language] = inputs.lookup(path).token, _stated(path, language, inputs)
        return known[language]

    def mistakes(self) -> Iterator[Diagnostic]:
        """Once every program has been seen."""
        yield from dict.fromkeys(self._mistakes)
        for (site, axis, label), offered in self._named.items():
            if label in offered or site in self._excused:
                continue
            if known := sorted(map(str, offered)):
                hint = suggestion(str(label), known) or f"; expected one of {', '.join(known)}"
                yield Diagnostic(f"the axis '{axis}' has no value '{label}'{hint}", "unknown-value", site)
            else:
                message = f"the program has no axis '{axis}', and none of its sources lists one"
                yield Diagnostic(message, "unknown-axis", site)

    def _with_axis(self, program: Program, own: Axis) -> Program:
        """An axis that the manifest declares under the same name picks among the source's values."""
        axes = [_picking(axis) if axis.name == own.name else axis for axis in program.axes]
        if all(axis.name != own.name for axis in axes):
            axes.append(own)
        if (count := prod(len(axis.values) for axis in axes)) > limits.VARIANTS:
            message = f"with these, '{program.name}' has {count:,} variants; the limit is {limits.VARIANTS:,}"
            self._mistakes.append(Diagnostic(message, "too-many-variants", own.site))
            return program
        return program._replace(axes=tuple(axes))

    def _with_settled_rules(self, program: Program, declared: set[str], is_known: bool) -> Program:
        """The manifest's reader has checked the rest of each rule."""
        axes = {axis.name: axis for axis in program.axes}
        default = {name: axis.values[0].label for name, axis in axes.items()}

        def settled(rule: Exclude) -> Exclude | None:
            labels = dict(rule.labels)
            for name in labels.keys() - declared:
                offered = _labels(axes[name]) if name in axes else set()
                for label in labels[name]:
                    self._named.setdefault((rule.site, name, label), set()).update(offered)
                labels[name] = tuple(label for label in labels[name] if label in offered)
            if not is_known:
                self._excused.add(rule.site)
            return rule._replace(labels=labels) if all(labels.values()) else None

        def excludes(rules: tuple[Exclude, ...]) -> tuple[Exclude, ...]:
            kept = []
            for rule in filter(None, map(settled, rules)):
                if rule.matches(default):
                    message = f"this rule excludes the default variant of '{program.name}'"
                    message += ", which has the first value of each axis"
                    self._mistakes.append(Diagnostic(message, "excludes-default", rule.site))
                else:
                    kept.append(rule)
            return tuple(kept)

        per_target = {
            target: own._replace(
                excludes=excludes(own.excludes),
                rules=tuple(rule._replace(when=when) for rule in own.rules if (when := settled(rule.when))),
            )
            for target, own in program.per_target.items()
        }
        return program._replace(excludes=excludes(program.excludes), per_target=per_target)


def _labels(axis: Axis) -> set[Label]:
    return {value.label for value in axis.values}


def _picking(axis: Axis) -> Axis:
    """Named values set their macros and also pick the source's value of that name."""
    values = [Value(label, {axis.name: str(label), **defines}) for label, defines in axis.values]
    return axis._replace(values=tuple(values))
