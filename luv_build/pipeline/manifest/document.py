"""YAML as a tree of text that remembers where it was typed.

PyYAML's own tree would turn `1.10` into 1.1, drop repeated keys and follow aliases without bound,
so this one is built from the parser's events.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import field
from typing import Any

import yaml

from luv_build.compiler.api import File
from luv_build.compiler.diagnostics import CompileError, Diagnostic, Note, Site
from luv_build.compiler.options import BOOLEANS
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import decode, site

from . import limits

_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@slotted
class YamlScalar:
    site: Site
    text: str
    plain: bool  # typed without quotes

    @property
    def is_null(self) -> bool:
        return self.plain and self.text in ("", "~", "null", "Null", "NULL")

    @property
    def value(self) -> bool | str:
        """The text, unless it is one of YAML's words for true and false."""
        return BOOLEANS.get(self.text.lower(), self.text) if self.plain else self.text


@slotted
class YamlList:
    site: Site
    items: list[YamlNode]


@slotted
class YamlMapping:
    site: Site
    fields: dict[str, YamlField] = field(default_factory=dict)


YamlNode = YamlScalar | YamlList | YamlMapping


@slotted
class YamlField:
    name: str
    site: Site  # of the key
    value: YamlNode


def parse(file: File, diagnostics: list[Diagnostic]) -> YamlNode | None:
    """The file's tree, or None if it holds nothing. Raises CompileError where it is not YAML."""
    source = decode(file)
    if found := yaml.reader.Reader.NON_PRINTABLE.search(source.text):
        message = f"YAML forbids the control character U+{ord(found[0]):04X}"
        raise CompileError(Diagnostic(message, "yaml-syntax", site((source, *found.span()))))
    tree = _TreeBuilder(file.path, source.text, diagnostics)
    try:
        return tree.document()
    except yaml.MarkedYAMLError as error:
        raise CompileError(tree.syntax_error(error)) from None


class _TreeBuilder:
    def __init__(self, path: str, text: str, diagnostics: list[Diagnostic]) -> None:
        self.path = path
        self.lines = text.split("\n")
        self.events: Iterator[Any] = yaml.parse(text, _PARSER)
        self.diagnostics = diagnostics
        self.anchors: dict[str, tuple[YamlNode, int]] = {}  # each with its size once aliases are expanded
        self.typed = 0
        self.aliased = 0

    def document(self) -> YamlNode | None:
        roots = [
            self._node(next(self.events), 0)
            for event in self.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        roots = [root for root in roots if not (isinstance(root, YamlScalar) and root.is_null)]
        if len(roots) > 1:
            message = "a manifest is one YAML document; remove the '---' above, or use 'imports'"
            raise CompileError(Diagnostic(message, "yaml-syntax", roots[1].site))
        return roots[0] if roots else None

    def syntax_error(self, error: yaml.MarkedYAMLError) -> Diagnostic:
        where = self._site(error.problem_mark)
        # Pasted from a web page, it looks like a space and derails the parser a line later.
        for line in (where.line - 1, where.line):
            text = self.lines[max(line - 1, 0)]
            if (column := text.partition("#")[0].find("\N{NO-BREAK SPACE}")) >= 0:
                message = "this is a no-break space (U+00A0), which YAML does not take for a space"
                return Diagnostic(message, "yaml-syntax", Site(self.path, max(line, 1), column + 1, text))
        context = error.context or ""
        message = f"{error.problem} {context}".strip()
        if "alias" in context:
            message = "YAML takes a leading '*' for an alias; put the pattern in quotes"
        elif "escape" in message or "hexadecimal" in message:
            message = "a backslash in double quotes starts an escape; use '/' or single quotes"
        elif re.search(r"\{[^\s{}:,]+\}$", where.excerpt[: where.column - 1]):
            message = "YAML takes '{' for the start of a mapping; put the template in quotes"
        elif where.excerpt[where.column - 1 : where.column] == "\t":
            message = "YAML does not allow a tab here; indent with spaces"
        start = self._site(error.context_mark) if error.context_mark else where
        notes = (Note("which starts here", start),) if start.line != where.line and context in message else ()
        return Diagnostic(message, "yaml-syntax", where, notes)

    def _site(self, start: Any, end: Any = None) -> Site:
        width = end.column - start.column if end and end.line == start.line else 1
        line = min(start.line, len(self.lines) - 1)
        return Site(self.path, line + 1, start.column + 1, self.lines[line], max(1, width))

    def _report(self, where: Site, message: str, reason: str, *notes: Note) -> None:
        self.diagnostics.append(Diagnostic(message, reason, where, notes))

    def _node(self, event: Any, depth: int) -> YamlNode:
        where = self._site(event.start_mark, event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(str(event.anchor), where)
        if depth > limits.NESTING:
            message = f"lists and mappings nest deeper than the limit of {limits.NESTING}"
            raise CompileError(Diagnostic(message, "nesting-too-deep", where))
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self._report(where, "YAML takes a leading '!' for a tag; put the value in quotes", "yaml-syntax")
        size_before = self.typed + self.aliased
        self.typed += 1
        node: YamlNode
        if isinstance(event, yaml.ScalarEvent):
            node = YamlScalar(where, event.value, not event.style and not event.tag)
            if "\N{REPLACEMENT CHARACTER}" in event.value:
                self._report(where, "this text is not UTF-8; save the manifest as UTF-8", "not-utf-8")
        elif isinstance(event, yaml.SequenceStartEvent):
            node = YamlList(where, self._children(depth))
        else:
            node = self._table(where, self._children(depth))
        if event.anchor:
            self.anchors[event.anchor] = node, self.typed + self.aliased - size_before
        return node

    def _children(self, depth: int) -> list[YamlNode]:
        children = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        return children

    def _alias(self, name: str, where: Site) -> YamlNode:
        if name not in self.anchors:  # an alias inside its own anchor too, so the tree has no cycles
            message = f"no anchor '&{name}' is complete before this alias; quote text that starts with '*'"
            raise CompileError(Diagnostic(message, "unknown-anchor", where))
        node, size = self.anchors[name]
        self.aliased += size
        if self.aliased > limits.ALIASED_VALUES:
            message = f"aliases expand to more than the limit of {limits.ALIASED_VALUES:,} values"
            raise CompileError(Diagnostic(message, "too-many-aliases", where))
        return node

    def _table(self, where: Site, children: list[YamlNode]) -> YamlMapping:
        table = YamlMapping(where)
        typed: dict[str, Site] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key, YamlScalar):
                self._report(key.site, "a key must be plain text", "wrong-type")
            elif key.plain and key.text == "<<":
                self._merge(table, key, value)
            elif key.text in typed:
                first = Note("first given here", typed[key.text])
                self._report(key.site, f"the key '{key.text}' is repeated", "repeated-key", first)
            else:
                typed[key.text] = key.site
                table.fields[key.text] = YamlField(key.text, key.site, value)
        return table

    def _merge(self, table: YamlMapping, key: YamlScalar, value: YamlNode) -> None:
        for base in value.items if isinstance(value, YamlList) else [value]:
            if isinstance(base, YamlMapping):
                for name, inherited in base.fields.items():
                    table.fields.setdefault(name, inherited)
            else:
                self._report(key.site, "'<<' merges a mapping or a list of mappings", "wrong-type")
