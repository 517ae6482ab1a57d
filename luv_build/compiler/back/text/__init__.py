"""What the back ends that print source text share. Nothing here knows any one language.

    names       legal, unique identifiers, given a language's reserved words
    operators   an expression's text with its rank, and the brackets that precedence calls for
    lines       lines of a body, comments, `#line`, and the layout of functions and structs
    marks       the stand-ins for holes and provenance, and how they are taken out at the end
    questions   one module's text as it grows, and the reuse of printed text between modules
    sections    the constants, types, helpers and functions in that text, and their names
    refusals    the words for what an API cannot do
    numbers     floats as decimal text, and values that are all zero
    stage_globals   the order and the names of a stage's globals
    varyings    a stage's inputs and outputs, taken apart into scalars and vectors
    printers    a language's table of what prints each kind of node
    writer      one function being printed: its scopes, locals and temporaries, and which locals are copies
    statements  blocks, `if` and `switch`, as C-like languages write them
    coordinates a texture function's coordinate, taken apart
    loops       `for`, `while` and `do`, likewise
    matrices    operations that a language lacks, written a column at a time
    equality    `==` on arrays, structs and matrices
    signed_overflow     signed arithmetic that may wrap, written unsigned

A back end subclasses `ModuleText` and `FunctionWriter`, and fills a `Printers` that starts from
`C_STATEMENTS`. tests/compiler/back/text/tiny.py is a whole one in a hundred lines.

No printer reads what another printed. It learns an expression's form from its rank, a line's from its `kind`,
and which names a local would hide from the calls to `mention`.
"""
