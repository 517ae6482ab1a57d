"""Where a compile of HLSL starts: finds its stage, then preprocesses, parses and checks it."""

from collections.abc import Iterator, Sequence

from luv_build.compiler.api import Reader, Request, StageEntry
from luv_build.compiler.ir.module import Module
from luv_build.compiler.source import Trail, warning
from luv_build.compiler.stages import StageName

from ..parsing import parse_groups
from ..preprocessor.directives import Preprocessor
from ..preprocessor.lexer import Chunk, Directive
from . import LANGUAGE, linking
from .dialect import HlslDialect
from .entry import finding
from .options import hlsl_options
from .parsed_runs import parse_run
from .resources.pruning import collisions
from .shader import Shader


def translate(request: Request, read: Reader, trail: Trail) -> Module:
    name = request.entry or "main"
    stage = _stated_stage(request) or entries(request._replace(entry=name), read, trail)[0].stage
    checked = _checked(request, stage, read, trail, with_bodies=True)
    try:
        checked.raise_errors()
        module = linking.module(checked, finding.entry_function(checked.globals, name, request.source), stage)
        trail.warnings += [warning(*remark) for remark in collisions(module)]
        return module
    finally:
        trail.warnings += [warning(*remark) for outcome in checked.outcomes for remark in outcome.warnings]


def entries(request: Request, read: Reader, trail: Trail) -> Sequence[StageEntry]:
    stage = _stated_stage(request)
    surveyed = _checked(request, stage, read, trail, with_bodies=False)
    surveyed.raise_errors()
    return finding.entries(surveyed.globals, request, stage)


def preprocessed_text(request: Request, read: Reader, trail: Trail) -> str:
    from ..preprocessor.transcript import print_transcript

    dialect = HlslDialect(_stated_stage(request), hlsl_options(request.options))
    preprocessor = Preprocessor(dialect, request, read, trail)
    parts: list[Chunk | Directive] = []
    preprocessor.transcript = parts
    preprocessor.run()
    kept = [part for part in parts if isinstance(part, Chunk) or part.body.tokens[:1] == ["pack_matrix"]]
    return print_transcript(kept, dialect.line_after)


def dialects(request: Request, read: Reader) -> Iterator[HlslDialect]:
    yield HlslDialect(_stated_stage(request), hlsl_options(request.options))


def _stated_stage(request: Request) -> StageName | None:
    return request.stage or LANGUAGE.stage_from_path(request.source)


def _checked(
    request: Request, stage: StageName | None, read: Reader, trail: Trail, with_bodies: bool
) -> Shader:
    options = hlsl_options(request.options)
    groups = Preprocessor(HlslDialect(stage, options), request, read, trail).groups()
    return Shader(parse_groups(groups, parse_run), options, with_bodies)
