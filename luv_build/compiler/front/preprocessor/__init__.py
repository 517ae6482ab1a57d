"""C's preprocessor, for any language whose text is written like C's.

    directives   where to start: `Preprocessor` follows conditionals and includes
    dialect      what a language adds to C's rules, or changes in them
    conditions   the integer expressions of `#if` and `#line`
    paragraphs   groups a file's directives and chunks, a few dozen at a time
    readings     what a paragraph came to, for the next compile that sees the same macros
    numbering    text as a `#line` presents it
    expansion    expands macros
    macros       their definitions
    lexer        gives a file's directives and chunks of tokens, and keeps those that an edit leaves alone
    segments     those two classes
    cutting      finds where a file's top-level declarations end
    lexicon      what counts as one token
    observer     a run that notes inactive text and the uses of macros, for the editor and the report
    transcript   prints what came through, for `compile -E`

A chunk holds about one top-level declaration. It remembers its expansions under the macros that they
consulted, and a parser can keep its own results on it. So an include is lexed, expanded and parsed once
for all the stages and variants that see the same thing in it.
"""
