"""The language server. `docs/editor.md` says what it does.

The protocol, on the main thread:

    server            where to start
    protocol          where we depart from pygls
    synchronization   what the editor says of its files
    requests          what it asks, and the `readiness` that each answer waits for
    connection        what we tell it unasked

All else runs on the one `worker`. Between any two compiles it answers requests, and gives way to edits.

    checker           the order of checks and reports
    workspace         the open `documents`, and a `project` for each manifest that `manifest_search` finds
    edited_inputs     a project's files, with unsaved text over them
    tracked           one program between edits. `unlisted` makes one up for a file that has none
    program_check     leads a program through the pipeline's planning and linking, with its own `compiles`
    findings          problems as diagnostics, at the `locations` that the protocol wants
    sights            the compiles through which to look at an open file. Each gives a `view`
    answers           hover and the like, from `symbols/`, which knows what names mean
    given_macros      what the manifest adds to that
    dimming           the text that no variant compiles
    output            what an expression became
"""
