"""Tells which of a build's diagnostics speak of the same mistake, so that each is shown once."""

import os
import re
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import field

from ..compiler.diagnostics import Diagnostic
from ..compiler.slotted import slotted
from ..compiler.stages import STAGES
from .api import Problem
from .sources.inputs import Inputs

_NAMED = 5

# What a message owes to the shader that met the mistake: its stage, its sizes, and a guess among its names.
_CIRCUMSTANCES = re.compile(rf"; did you mean .*|(?<![\w'])(?:{'|'.join(STAGES)}|\d+)(?![\w'])")


@slotted
class Reach:
    """Where a diagnostic came up."""

    variants: dict[str, dict[str, None]] = field(default_factory=dict)  # by program. A link names none.
    targets: set[str] = field(default_factory=set)


def merged(found: Mapping[Diagnostic, Reach], inputs: Inputs, all_targets: Iterable[str]) -> list[Problem]:
    """One problem for each mistake, in the words and with the notes of the first program by name."""
    mistakes: dict[Hashable, list[tuple[Diagnostic, Reach]]] = {}
    for diagnostic, reach in sorted(found.items(), key=lambda item: min(item[1].variants, default="")):
        key = _mistake(diagnostic, inputs) if reach.variants else diagnostic
        mistakes.setdefault(key, []).append((diagnostic, reach))
    return [_problem(sightings, tuple(all_targets)) for sightings in mistakes.values()]


def _mistake(diagnostic: Diagnostic, inputs: Inputs) -> Hashable:
    """Notes do not count: they tell how one program came to the place, as through a chain of includes."""
    site = diagnostic.site
    if site is None:
        return diagnostic
    file = os.path.realpath(inputs.location_of(site.path)) if inputs.has_read(site.path) else site.path
    return file, site.line, site.column, diagnostic.reason, _CIRCUMSTANCES.sub("", diagnostic.message)


def _problem(sightings: list[tuple[Diagnostic, Reach]], all_targets: tuple[str, ...]) -> Problem:
    # What is an error for some targets may be a warning for others. Then the error says it all.
    sightings = [each for each in sightings if each[0].severity == "error"] or sightings
    programs = sorted({program for _, reach in sightings for program in reach.variants})
    variants = {
        variant: None
        for _, reach in sightings
        for program in sorted(reach.variants)
        for variant in reach.variants[program]
    }
    targets = [name for name in all_targets if any(name in reach.targets for _, reach in sightings)]
    return Problem(
        sightings[0][0],
        tuple(variants)[:_NAMED],
        len(variants),
        tuple(targets) if len(targets) < len(all_targets) else (),
        tuple(programs),
    )
