"""A piece of work that SCons schedules but does not judge.

SCons trusts the stored hash of an old file, hashes a source before the action reads it, and takes a
damaged target for a good one. So a step keeps its own record and says itself whether it is current.
"""

import hashlib
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import SCons.Node.FS
from SCons.Action import Action
from SCons.Builder import Builder
from SCons.CacheDir import CacheDir
from SCons.Environment import OverrideEnvironment
from SCons.Errors import BuildError
from SCons.Scanner import ScannerBase
from SCons.Script import GetOption
from SCons.Util import display, hash_file_signature

_LINKS = frozenset((".", ".."))  # among the entries of every folder node


class Step(ABC):
    description: str  # printed where SCons would print a command
    failure = "the shaders have errors"

    @abstractmethod
    def is_current(self) -> bool:
        """Asked once everything that the step depends on has been built. Writes nothing."""

    @abstractmethod
    def reasons(self) -> Sequence[str]:
        """Why it is not current, for `--debug=explain`. Each can follow "because"."""

    @abstractmethod
    def run(self) -> bool:
        """Returns whether it succeeded, having printed any errors."""

    @abstractmethod
    def clean(self, dry_run: bool) -> Sequence[str]:
        """Removes what the step wrote and nobody has changed. Returns the paths."""

    def generated_inputs(self) -> Sequence[Any]:
        """Nodes to build first. Asked again after any of them is built, since it may include more."""
        return ()


def declare(env: Any, step: Step, targets: Sequence[Any], sources: Sequence[Any]) -> None:
    for target in targets:
        target.attributes.luv_step = step
        target.attributes.keep_targetinfo = True  # or SCons asks a second time before it frees the node
        target.__class__ = _MadeByStep  # SCons has no hook for that, and changes nodes' classes itself
    _BUILDER(_JudgedBySteps(env), list(targets), list(sources))
    env.Precious(targets)  # a failed build leaves the last good output
    env.NoCache(targets)  # a CacheDir would restore these files and not the others that a step writes
    if GetOption("clean") and GetOption("no_exec"):
        env.NoClean(targets)
        env.Clean(targets, [env.fs.Entry(path) for path in step.clean(dry_run=True)])


class _MadeByStep(SCons.Node.FS.File):  # type: ignore[misc]
    __slots__ = ()

    def explain(self) -> str:
        """SCons would blame the first source, for which our decider answers."""
        reasons = self.attributes.luv_step.reasons() or ["SCons's own record of it is missing or out of date"]
        because = (
            f" {reasons[0]}"
            if len(reasons) == 1
            else "".join([":", *(f"\n{'':11}{each}" for each in reasons)])
        )
        return f"{'rebuilding' if self.exists() else 'building'} `{self}' because{because}\n"

    def get_csig(self) -> str:
        """The same as SCons's, which reads a pack 64 MiB at a time."""
        if not hasattr(known := self.get_ninfo(), "csig"):
            with suppress(OSError):
                known.csig = self.get_max_drift_csig() or hash_file_signature(self.rfile().abspath)
        return str(super().get_csig())

    def _createDir(self) -> None:
        """To make a folder that has no environment, SCons would first load all its default tools."""
        folder = self.dir
        while folder is not None and not folder.exists():
            executor = folder.get_executor()
            if not (folder.has_explicit_builder() or executor.pre_actions or executor.post_actions):
                executor.env = self.env
            folder = folder.up()
        super()._createDir()

    def remove(self) -> bool:
        """A plain file node would remove whatever has its name, and take no lock."""
        if self is self.get_executor().get_all_targets()[0]:
            for path in self.attributes.luv_step.clean(dry_run=False):
                display(f"Removed {path.removeprefix(os.path.join(self.fs.Top.abspath, ''))}")
        return False  # or SCons would say so again


def print_problem(problem: object) -> None:
    sys.stderr.write(f"{problem}\n")  # in one write, since other threads print too


def record_path(*subjects: Any) -> Path:
    """For a step's record of these nodes. Beside SCons's database, so one line of .gitignore covers both."""
    name = hashlib.sha256(os.fsencode("\0".join(node.path for node in subjects))).hexdigest()[:32]
    return Path(subjects[0].fs.Top.abspath, ".sconsign.luv", f"{name}.json")


def known_node(folder: Any, path: str) -> Any:
    """The node below `folder`, or None. Unlike `folder.File`, it makes none."""
    node = folder
    for name in path.split("/"):
        node = getattr(node, "entries", {}).get(SCons.Node.FS._my_normcase(name))
    return node


def shield(folder: Any) -> None:
    """In a `VariantDir`, SCons would delete each file here with no builder as a source's stale copy."""
    for node in (folder, *_unbuilt_nodes(folder)):
        node.duplicate = False  # which later nodes take from their folder


def forget(folder: Any, paths: Iterable[str]) -> None:
    """Drops what SCons knows of the subfolders that `paths` start with, which changed behind its back.

    It takes in all their files, since another process may have made the changes while we waited for it.
    """
    for name in {path.partition("/")[0] for path in paths}:
        for node in _unbuilt_nodes(known_node(folder, name)):
            undo_release(node)
            node.clear()
            if _LINKS.issuperset(getattr(node, "entries", ())) and not os.path.lexists(node.abspath):
                node.dir.entries.pop(SCons.Node.FS._my_normcase(node.name), None)


def undo_release(node: Any) -> None:
    """SCons frees parts of a visited node and relies on memos instead, which `clear` drops.

    Under -j, another thread may be about to ask for them.
    """
    node.attributes.keep_targetinfo = True
    if getattr(node, "executor", False) is None:
        node.reset_executor()
    for name, empty in (("depends", list), ("depends_set", set), ("ignore", list), ("ignore_set", set)):
        if getattr(node, name) is None:
            setattr(node, name, empty())


def knows_vanished_files(folder: Any, names: Iterable[str]) -> bool:
    """Whether these subfolders have lost a file since SCons listed them, which a later step would miss."""
    found = (node for name in names for node in _unbuilt_nodes(known_node(folder, name)))
    return not all(os.path.lexists(node.abspath) for node in found if not isinstance(node, SCons.Node.FS.Dir))


def _unbuilt_nodes(node: Any) -> Iterator[Any]:
    """Those from `node` down that no builder makes, each folder after what it holds."""
    if node is not None and not node.has_explicit_builder():
        for name, child in list(getattr(node, "entries", {}).items()):
            if name not in _LINKS:
                yield from _unbuilt_nodes(child)
        yield node


def _is_stale(dependency: Any, target: Any, previous: Any, repository_node: Any = None) -> bool:
    # SCons asks for each pair of a target and a dependency, and one answer covers them all.
    is_first_pair = dependency is target.sources[0] and target is target.get_executor().get_all_targets()[0]
    return is_first_pair and not target.attributes.luv_step.is_current()


class _JudgedBySteps(OverrideEnvironment):  # type: ignore[misc]
    """A view of an environment with our decider. `env.Decider` would change the user's own."""

    decide_source = decide_target = staticmethod(_is_stale)

    def get_CacheDir(self) -> Any:
        """None serves our targets. To find the user's, SCons would first load all its default tools."""
        return CacheDir(None)


def _run(target: Any, source: Any, env: Any) -> Any:
    step = target[0].attributes.luv_step
    return None if step.run() else BuildError(errstr=step.failure, status=1)


def _describe(target: Any, source: Any, env: Any) -> str:
    own = env.subst("$LUV_COMSTR", target=target, source=source)
    return str(own or target[0].attributes.luv_step.description)


# SCons scans a file once per search path, and never again when a file that it includes gets built.
# It does ask for the path each time, so that is where the work is done.
def _generated_inputs(env: Any, folder: Any, targets: Any, sources: Any) -> tuple[Any, ...]:
    return tuple(targets[0].attributes.luv_step.generated_inputs())


SCANNER = ScannerBase(lambda node, env, found: list(found), "luv", path_function=_generated_inputs)
_BUILDER = Builder(action=Action(_run, _describe), source_scanner=SCANNER)
