"""The compiler: text in, artifacts or diagnostics out. It never touches the file system.

`driver` leads one compile through these folders:

    front/        a source language, to the IR
    ir/           the one typed form of a shader that all the rest works on
    analysis/     questions about a function or a module
    passes/       rewrites of a function, which a back end asks for
    reflection/   what an engine is told about a stage
    back/         the IR, to an API's code; `spv/` is the SPIR-V format, apart from any compile

The other modules are plain data, and cheap to import:

    api               what goes into a compile and what comes out
    stages            the stages' names and suffixes
    diagnostics       errors and warnings; `limits` has the bounds that some of them enforce
    source            source text, and positions in it
    slotted           the decorator for classes that are little more than their fields
    kept              the bound on what is remembered between compiles
    source_language   what shared code knows of a language
    options           the kinds of value that target options take
    emitted           what a back end gives the driver
    holes             the values that a back end leaves for the link step
    provenance        which source each part of the output came from
"""
