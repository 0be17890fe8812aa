"""Turns a declared formula into terms, with this update's quantities in it."""

import ast
from collections.abc import Mapping

from ..common.formulas import evaluate, parsed
from .terms import Known, Operation, Term, call, minus, over, product, total

ZERO = Known(0.0)


def term_of(formula: str, quantities: Mapping[str, Term], values: Mapping[str, float]) -> Term:
    """Of an `if`, only the branch that these `values` take is shown. A constant 0 drops its product."""

    def of(node: ast.expr) -> Term:
        match node:
            case ast.Constant(float() | int() as value):
                return Known(float(value))
            case ast.Name(name):
                return quantities[name]
            case ast.UnaryOp(ast.USub(), operand):
                return minus(of(operand))
            case ast.BinOp(left, sign, right):
                return _combined(of(left), sign, of(right))
            case ast.IfExp(condition, if_true, if_false):
                return of(if_true if evaluate(condition, values) else if_false)
            case ast.Call(ast.Name(name), arguments):
                return call(name, *map(of, arguments))
        raise ValueError(f"A declared formula cannot hold {ast.unparse(node)}")

    return of(parsed(formula))


def _combined(left: Term, sign: ast.operator, right: Term) -> Term:
    if isinstance(sign, ast.Add | ast.Sub):
        terms = [*_operands(left, "+"), minus(right) if isinstance(sign, ast.Sub) else right]
        return total(*(term for term in terms if term not in (ZERO, minus(ZERO))))
    if isinstance(sign, ast.Pow):
        return call("²", left) if right == Known(2.0) else call("^", left, right)
    if ZERO in (left, right):
        return ZERO
    if isinstance(left, Operation) and left.kind == "−":  # −rate × grad is one product, negated
        return minus(_combined(left.operands[0], sign, right))
    return product(*_operands(left, "×"), right) if isinstance(sign, ast.Mult) else over(left, right)


def _operands(term: Term, kind: str) -> tuple[Term, ...]:
    return term.operands if isinstance(term, Operation) and term.kind == kind else (term,)
