"""A function's instructions, by basic block."""

from dataclasses import field
from typing import Final

from luv_build.compiler.slotted import slotted
from luv_build.compiler.spv.grammar import Op

from ..parsed import ParsedModule, Words

_TERMINATORS: Final = frozenset(
    [
        Op.Branch,
        Op.BranchConditional,
        Op.Switch,
        Op.Return,
        Op.ReturnValue,
        Op.Unreachable,
        Op.Kill,
        Op.TerminateInvocation,
        Op.EmitMeshTasksEXT,
    ]
)


@slotted
class BasicBlock:
    label: int
    phis: list[Words] = field(default_factory=list)
    instructions: list[Words] = field(default_factory=list)
    merge: Words = ()  # its OpSelectionMerge or OpLoopMerge
    end: Words = ()  # its terminator


def basic_blocks(module: ParsedModule, function: int) -> dict[int, BasicBlock]:
    """By label, the entry block first."""
    blocks: dict[int, BasicBlock] = {}
    block: BasicBlock | None = None
    for words in module.functions[function][1:]:
        opcode = words[0]
        if opcode == Op.Label:
            if words[1] in blocks:
                raise module.damaged(f"it defines %{words[1]} twice")
            block = blocks[words[1]] = BasicBlock(words[1])
        elif block is None:
            if opcode not in (Op.FunctionParameter, Op.Line, Op.NoLine, Op.ExtInst):
                raise module.damaged(f"the function %{function} has an instruction outside any block")
        elif opcode == Op.Phi:
            block.phis.append(words)
        elif opcode == Op.SelectionMerge or opcode == Op.LoopMerge:
            block.merge = words
        elif opcode in _TERMINATORS:
            block.end, block = words, None
        else:
            block.instructions.append(words)
    if not blocks:
        raise module.damaged(f"the function '{module.name(function) or function}' has no body")
    return blocks


def cases_of(module: ParsedModule, switch: Words) -> list[Words]:
    """Each case's literal, in one word or two, and then its target."""
    selector = module.definitions.get(module.type_of(switch[1]), (0,))
    size = 3 if selector[0] == Op.TypeInt and selector[2] == 64 else 2
    if (len(switch) - 3) % size:
        raise module.damaged("a case of a switch lacks its target")
    return [switch[at : at + size] for at in range(3, len(switch), size)]


def _targets(module: ParsedModule, end: Words) -> list[int]:
    if end and end[0] == Op.Switch:
        return [end[2], *[case[-1] for case in cases_of(module, end)]]
    if end and end[0] == Op.BranchConditional:
        return [end[2], end[3]]
    return [end[1]] if end and end[0] == Op.Branch else []


def _in_running_order(successors: dict[int, list[int]]) -> list[int]:
    """The blocks that are reached, each before those that it leads to, but for the branches back."""
    entry = next(iter(successors))
    finished, seen, path = [], {entry}, [(entry, iter(successors[entry]))]
    while path:
        following = next(path[-1][1], None)
        if following is None:
            finished.append(path.pop()[0])
        elif following in successors and following not in seen:
            seen.add(following)
            path.append((following, iter(successors[following])))
    return finished[::-1]


def undeclared_joins(module: ParsedModule, blocks: dict[int, BasicBlock]) -> dict[int, list[int]]:
    """Where branches within one construct meet before its merge, by the block at which they part."""
    successors = {label: _targets(module, block.end) for label, block in blocks.items()}
    declared: set[int] = set()
    for label, block in blocks.items():
        declared.update(
            block.merge[1:3] if block.merge and block.merge[0] == Op.LoopMerge else block.merge[1:2]
        )
        declared.update(successors[label] if block.end and block.end[0] == Op.Switch else ())
    order = _in_running_order(successors)
    position = {label: at for at, label in enumerate(order)}
    dominators: dict[int, int] = {}  # the nearest of each block
    joins: set[int] = set()
    for label in order:
        for target in set(successors[label]):
            if position.get(target, -1) <= position[label]:
                continue
            first, second = label, dominators.get(target, label)
            if target in dominators and target not in declared:
                joins.add(target)
            while first != second:
                if position[first] > position[second]:
                    first = dominators[first]
                else:
                    second = dominators[second]
            dominators[target] = first
    found: dict[int, list[int]] = {}
    for label in order:
        if label in joins:
            found.setdefault(dominators[label], []).append(label)
    return found
