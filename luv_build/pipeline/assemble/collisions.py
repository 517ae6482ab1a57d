"""Names that two programs of a bundle both need."""

from collections.abc import Iterator, Mapping

from luv_build.bundle.records import INDEX_NAME
from luv_build.compiler.diagnostics import Diagnostic, Note
from luv_build.targets import all_apis

from ..manifest.model import Program, Target
from ..manifest.names import folded
from ..plan.file_names import folders_of
from .bundle_files import products
from .name_claims import NameClaim, clash
from .program_files import LinkedProgram


def collisions(
    target: Target, linked: Mapping[str, LinkedProgram], programs: Mapping[str, Program]
) -> Iterator[Diagnostic]:
    """Programs that would write one file or define one symbol, or need a folder where there is a file."""
    symbols: dict[str, NameClaim] = {}
    for name, program in linked.items():
        for symbol, claim in program.symbol_claims.items():
            if not symbols.setdefault(symbol, claim).agrees_with(claim):
                yield clash(symbols[symbol], claim, "C symbol", programs[name].site)
                break
    libraries = [api.library_file for api in all_apis() if api.library_file]
    own = {folded(name): name for name in (INDEX_NAME, *libraries, *products(target))}
    files = set(own).union(*(program.folded_names() for program in linked.values()))
    folders = {
        folded(folder): name
        for name, program in linked.items()
        for path in (program.files if program.claims else [name])
        for folder in folders_of(path)
    }
    wanted = len(own) + sum(len(program.files) for program in linked.values())
    if len(files) < wanted or not files.isdisjoint(folders):
        yield from _with_own_files(own, folders, linked, programs)
        yield from _with_each_other(folders, linked, programs)


def _with_own_files(
    own: Mapping[str, str],
    folders: Mapping[str, str],
    linked: Mapping[str, LinkedProgram],
    programs: Mapping[str, Program],
) -> Iterator[Diagnostic]:
    for key, file in own.items():
        if key in folders:
            message = f"the program '{folders[key]}' needs a folder where the bundle has its file '{file}'"
            yield Diagnostic(message, "output-collision", programs[folders[key]].site)
        for name in (name for name, program in linked.items() if key in program.folded_names()):
            message = f"the program '{name}' cannot have the name '{file}', which the bundle keeps for itself"
            yield Diagnostic(message, "output-collision", programs[name].site)


def _with_each_other(
    folders: Mapping[str, str], linked: Mapping[str, LinkedProgram], programs: Mapping[str, Program]
) -> Iterator[Diagnostic]:
    owners: dict[str, str] = {}
    for name, program in linked.items():
        site, found = programs[name].site, dict[str, Diagnostic]()  # one for each other program
        for file, sha256 in program.files.items():
            key = folded(file)
            other = folders.get(key) or owners.setdefault(key, name)
            if other in found or (other == name and key not in folders):
                continue
            ours, theirs = program.claims.get(key), linked[other].claims.get(key)
            is_chosen = any(claim.is_chosen for claim in (ours, theirs) if claim)
            notes = (Note(f"'{other}' comes from here", programs[other].site),)
            if is_chosen and key in folders:
                message = f"the program '{name}' needs a file '{file}' where '{other}' needs a folder"
                found[other] = Diagnostic(message, "output-collision", site, notes)
            elif is_chosen and linked[other].files.get(file) == sha256:
                continue
            elif is_chosen and ours and theirs:
                found[other] = clash(theirs, ours, "file", site)
            else:
                message = (
                    f"the programs '{other}' and '{name}' both need the name "
                    f"'{file if is_chosen else file.rpartition('.')[0]}', "
                    "at least on a file system that ignores case; rename one"
                )
                found[other] = Diagnostic(message, "output-collision", site, notes)
        yield from found.values()
