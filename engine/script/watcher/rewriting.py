"""Rewrites a syntax tree, in memory, so that each piece of arithmetic reports its values.

`a * b` becomes `HOOKS.binary(7, a, b)`, where site 7 says which line that is. The hooks compute just what the
script would have, in the same order.
"""

from __future__ import annotations

import ast
import re
from typing import Any

HOOKS = "__deltastep__"
_OWNER = "__deltastep_owner__"
_KEY = "__deltastep_key__"

_ARITHMETIC: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
}
_COMPARISONS: dict[type, str] = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
}
_VARIABLES = (ast.Name, ast.Attribute, ast.Subscript)
_COMPILERS = re.compile(r"jit|numba|tf\.function|guvectorize")  # such a function cannot call the hooks


def _hook(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load())


def _call(name: str, site: int, *arguments: ast.expr) -> ast.expr:
    return ast.Call(_hook(name), [ast.Constant(site), *arguments], [])


def _name_of(node: ast.expr) -> str:
    """The variable that an operand reads, if it is one."""
    return ast.unparse(node) if isinstance(node, _VARIABLES) else ""


def _is_literal(node: ast.expr) -> bool:
    return isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant)


class Rewriter(ast.NodeTransformer):
    """Appends a description of each site to `sites`."""

    def __init__(self, file: str, sites: list[dict[str, Any]]) -> None:
        self.file = file
        self.sites = sites
        self.statement_line = 0
        self.target = ""  # what the present statement assigns to
        self.whole: ast.AST | None = None  # and the expression that it assigns or returns
        self.site_of: dict[ast.AST, int] = {}

    def _site(self, node: ast.expr | ast.stmt, operation: str, *operands: ast.expr) -> int:
        self.sites.append(
            {
                "file": self.file,
                "line": self.statement_line,
                "last_line": node.end_lineno,
                "operation": operation,
                "target": self.target,
                "is_whole": node is self.whole,
                "names": tuple(map(_name_of, operands)),
                "literals": tuple(map(_is_literal, operands)),
                "nested": (),
            }
        )
        return len(self.sites) - 1

    def _reporting(self, hook: str, node: ast.expr | ast.stmt, site: int, *operands: ast.expr) -> ast.expr:
        self.sites[site]["nested"] = tuple(self.site_of.get(operand) for operand in operands)
        call = ast.copy_location(_call(hook, site, *operands), node)
        self.site_of[call] = site
        return call

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt):
            self.statement_line = node.lineno
            self.target = ""
        return super().visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if not any(_COMPILERS.search(ast.unparse(decorator)) for decorator in node.decorator_list):
            holder = ast.Module(node.body, [])
            self.generic_visit(holder)
            node.body = holder.body
        return node

    def visit_match_case(self, node: Any) -> Any:
        holder = ast.Module(node.body, [])  # a pattern may not hold a call
        self.generic_visit(holder)
        node.body = holder.body
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return node

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        if isinstance(node.value, ast.Attribute) and node.value.attr in ("c_", "r_"):  # these join arrays
            return self.generic_visit(node)
        node.value = self.visit(node.value)  # the arithmetic of an index is no part of a network
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if type(node.op) not in _ARITHMETIC:
            return self.generic_visit(node)
        site = self._site(node, _ARITHMETIC[type(node.op)], node.left, node.right)
        return self._reporting("binary", node, site, self.visit(node.left), self.visit(node.right))

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) > 1 or type(node.ops[0]) not in _COMPARISONS:
            return self.generic_visit(node)
        (right,) = node.comparators
        site = self._site(node, _COMPARISONS[type(node.ops[0])], node.left, right)
        return self._reporting("binary", node, site, self.visit(node.left), self.visit(right))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """The call stays in the script's own frame, as `super()` and `locals()` need."""
        operands = node.args[-2:]
        if len(operands) == 1 and isinstance(node.func, ast.Attribute):  # as in a.dot(b)
            operands = [node.func.value, *operands]
        site = self._site(node, "call", *operands)
        self.generic_visit(node)
        node.func = ast.copy_location(_call("callee", site, node.func), node)
        call = ast.copy_location(_call("value", site, node), node)
        self.site_of[call] = site
        return call

    def visit_For(self, node: ast.For) -> ast.AST:
        site = self._site(node, "loop")
        self.generic_visit(node)
        node.iter = ast.copy_location(_call("loop", site, node.iter), node.iter)
        return node

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        target = node.targets[0]
        node.value = self._whole(node.value, ast.unparse(target))
        if not isinstance(target, ast.Subscript):
            return [node]
        if not (isinstance(target.slice, ast.Compare) and isinstance(target.value, ast.Name)):
            return [node]
        # As in `signal[net < 0] = 0`, whose whole array matters.
        self.target = target.value.id
        self.whole = node
        owner = _call("value", self._site(node, "changed"), ast.Name(self.target, ast.Load()))
        return [node, ast.copy_location(ast.Expr(owner), node)]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self._whole(node.value, ast.unparse(node.target))
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        node.value = node.value and self._whole(node.value, "")
        return node

    def _whole(self, value: ast.expr, target: str) -> ast.expr:
        self.target = target
        self.whole = value
        rewritten: ast.expr = self.visit(value)
        if rewritten in self.site_of:
            return rewritten
        site = self._site(value, "value")
        return ast.copy_location(_call("value", site, rewritten), value)

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt] | ast.AST:
        """`a[i] += b` becomes `owner = a; key = i; owner[key] = HOOKS.in_place(7, owner[key], b, …)`."""
        if type(node.op) not in _ARITHMETIC:
            return self.generic_visit(node)
        self.target = ast.unparse(node.target)
        self.whole = node
        site = self._site(node, _ARITHMETIC[type(node.op)], node.target, node.value)
        statements, load, store = _evaluated_once(node.target)
        where: list[ast.expr] = []
        if isinstance(node.target, ast.Subscript):
            where = [ast.Name(_OWNER, ast.Load()), ast.Name(_KEY, ast.Load())]
        result = self._reporting("in_place", node, site, load, self.visit(node.value), *where)
        statements.append(ast.Assign([store], result))
        if where and _is_literal(node.value):  # as in `scores[rows, labels] -= 1`, whose whole array matters
            statements.append(ast.Expr(_call("value", self._site(node, "changed"), where[0])))
        if statements[1:]:
            statements.append(ast.Delete([ast.Name(_OWNER, ast.Del())]))
        return [ast.copy_location(statement, node) for statement in statements]


def _evaluated_once(target: Any) -> tuple[list[ast.stmt], ast.expr, ast.expr]:
    """Statements that keep the target's owner and key, and then the target for reading and for writing."""
    if isinstance(target, ast.Name):
        return [], ast.Name(target.id, ast.Load()), target
    statements: list[ast.stmt] = [ast.Assign([ast.Name(_OWNER, ast.Store())], target.value)]
    owner = ast.Name(_OWNER, ast.Load())
    if isinstance(target, ast.Attribute):
        load = ast.Attribute(owner, target.attr, ast.Load())
        return statements, load, ast.Attribute(owner, target.attr, ast.Store())
    index = ast.Subscript(_hook("keys"), target.slice, ast.Load())
    statements.append(ast.Assign([ast.Name(_KEY, ast.Store())], index))
    key = ast.Name(_KEY, ast.Load())
    return statements, ast.Subscript(owner, key, ast.Load()), ast.Subscript(owner, key, ast.Store())
