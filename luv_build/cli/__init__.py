"""The `luv-build` command. Each subcommand imports what it needs when it runs, so an idle build is quick.

arguments       the grammar, and what counts as wrong usage
commands        what each subcommand does
depfile         `--depfile`
scaffold        `init`, which finds its programs with `shader_search` and words the rest with `omissions`
trial           compiles those programs, to learn which targets and options suit them
stage_words     the words for a stage in the names that `init` meets
interrupts      makes Ctrl-C dependable
"""

from __future__ import annotations

import io
import os
import sys

# All else is imported inside `main`, which answers Ctrl-C.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# What a shell reports for a program that SIGINT or SIGPIPE has ended.
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 built, 1 error in a source or manifest. Wrong usage exits with 2."""
    words = sys.argv[1:] if argv is None else argv
    try:
        from .interrupts import dependable_interrupts

        with dependable_interrupts():
            return _run(words)
    except KeyboardInterrupt:
        return 0 if "watch" in words[:1] else _INTERRUPTED  # it is how watching ends


def script() -> int:
    """`main`, in a process that is ours alone and then ends."""
    status = main()
    import gc

    gc.freeze()  # or Python would take longer to free the compiler than a shader takes to compile
    return status


def _run(words: Sequence[str]) -> int:
    from .arguments import make_parser
    from .commands import os_problem

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a path may not fit the console's encoding
    arguments = make_parser().parse_args(words)
    try:
        succeeded = arguments.run(arguments)
        print(end="", flush=True)  # so that a failure to write comes here, and not as Python exits
        return 0 if succeeded else 1
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more
        return _BROKEN_PIPE
    except OSError as error:
        print(os_problem(error), file=sys.stderr)
        return 1
