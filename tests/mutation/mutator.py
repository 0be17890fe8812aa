"""Lists every one-step change to the marked statements of a trainer.

A statement is marked `# site: LAYER PART`. LAYER is a number, `last`, or `all` for code that the layers
share. PART is forward, signal, weights, biases or loss, or `step` for code that updates every array.
"""

import ast
import inspect
import re
from dataclasses import dataclass
from functools import cache

MARK = re.compile(r"  # site: (\w+) (\w+)$")
OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Mult],
    ast.Mult: [ast.Add, ast.Div, ast.MatMult],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
}
CALLS = {
    "sum": ["mean", "max"],
    "mean": ["sum", "max"],
    "max": ["min", "sum"],
    "maximum": ["minimum"],
    "exp": ["exp2", "log"],
    "log": ["log2", "log10"],
    "tanh": ["tan", "sinh"],
    "square": ["abs", "sqrt"],
    "dot": ["multiply", "outer"],
}
NOT_NUMBERS = {"np", "problem"}


@dataclass(frozen=True)
class Site:
    layer: int | None  # None when the layers share the statement
    part: str
    every_array: bool = False


@dataclass(frozen=True)
class Mutation:
    kind: str
    line: int
    before: str
    after: str

    def site(self, trainer, depth):
        layer, part = MARK.search(source_lines(trainer)[self.line - 1]).groups()
        if part == "step":
            return Site(None, "weights", every_array=True)
        if layer == "all":
            return Site(None, part)
        return Site(depth if layer == "last" else int(layer), part)

    def train(self, trainer):
        """The trainer's `train` with this change made."""
        lines = list(source_lines(trainer))
        lines[self.line - 1] = lines[self.line - 1].replace(self.before, self.after)
        namespace = {}
        exec("\n".join(lines), namespace)
        return namespace["train"]


@cache
def source_lines(trainer):
    return tuple(inspect.getsource(trainer).splitlines())


def altered(node, **fields):
    return type(node)(**{**vars(node), **fields})


def is_variable(node):
    """A name such as `W1` or `layer.W`."""
    if isinstance(node, ast.Attribute) and node.attr not in ("T", "shape"):
        node = node.value
    return isinstance(node, ast.Name) and node.id not in NOT_NUMBERS


def operator_changes(node):
    if isinstance(node, ast.BinOp | ast.AugAssign):
        for operator in OPERATORS[type(node.op)]:
            yield altered(node, op=operator())
    if isinstance(node, ast.BinOp):
        yield node.left
        yield node.right
        if isinstance(node.op, ast.Sub | ast.Div | ast.MatMult):
            yield altered(node, left=node.right, right=node.left)
    if isinstance(node, ast.AugAssign):
        yield ast.Assign([node.target], node.value, lineno=node.lineno)
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Compare):
        yield altered(node, ops=[ast.Lt()])
        yield altered(node, ops=[ast.GtE()])


def call_changes(node):
    if isinstance(node.func, ast.Attribute):
        for other in CALLS.get(node.func.attr, []):
            yield altered(node, func=altered(node.func, attr=other))
        if ast.unparse(node.func.value) != "np":
            yield node.func.value
    yield from node.args
    if len(node.args) > 1:
        yield altered(node, args=[node.args[1], node.args[0], *node.args[2:]])


def keyword_changes(node):
    for keyword in node.keywords:
        others = [each for each in node.keywords if each is not keyword]
        yield altered(node, keywords=others)
        if keyword.arg == "axis":
            other_axis = ast.keyword("axis", ast.Constant(1 - keyword.value.value))
            yield altered(node, keywords=[other_axis, *others])


def changes_here(node, variables):
    """Each (kind, node) that could stand in this node's place."""
    for other in operator_changes(node):
        yield "operator", other
    if isinstance(node, ast.Call):
        for other in call_changes(node):
            yield "call", other
        for other in keyword_changes(node):
            yield "axis", other
    if isinstance(node, ast.Constant):
        for value in sorted({0, 1, node.value + 1, node.value / 2, -node.value} - {node.value}):
            yield "constant", ast.parse(repr(value), mode="eval").body
    if isinstance(node, ast.Attribute) and node.attr == "T":
        yield "transpose", node.value
    if is_variable(node):
        yield "transpose", ast.Attribute(node, "T")
        for name in variables:
            yield "name", ast.Name(name)


def operands(node):
    """Each (field, place, child) that the node reads. What it assigns to stays, and so does its site."""
    if is_variable(node):
        return
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        yield "func", None, node.func
    for field in ("value", "left", "right", "operand", "slice", "args", "comparators"):
        child = getattr(node, field, None)
        if isinstance(child, list):
            for place, each in enumerate(child):
                yield field, place, each
        elif isinstance(child, ast.AST):
            yield field, None, child


def changes(node, variables):
    yield from changes_here(node, variables)
    for field, place, child in operands(node):
        for kind, other in changes(child, variables):
            if place is None:
                yield kind, altered(node, **{field: other})
            else:
                siblings = getattr(node, field)
                yield kind, altered(node, **{field: [*siblings[:place], other, *siblings[place + 1 :]]})


def variables_in(node):
    if is_variable(node):
        return {ast.unparse(node)}
    return set().union(*(variables_in(child) for _, _, child in operands(node)))


@cache
def mutations(trainer):
    lines = source_lines(trainer)
    found = []
    for function in ast.parse("\n".join(lines)).body:
        statements = [node for node in ast.walk(function) if isinstance(node, ast.stmt)]
        marked = [node for node in statements if MARK.search(lines[node.lineno - 1])]
        variables = sorted(set().union(*map(variables_in, marked)))
        for statement in marked:
            before = MARK.sub("", lines[statement.lineno - 1]).strip()
            kinds = {ast.unparse(other): kind for kind, other in changes(statement, variables)}
            kinds.pop(ast.unparse(statement), None)
            found.extend(Mutation(kind, statement.lineno, before, after) for after, kind in kinds.items())
    return found
