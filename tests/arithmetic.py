"""A student with a calculator, who redoes a line from nothing but its printed text."""

import re
from decimal import Decimal, localcontext
from statistics import NormalDist

import numpy as np

NUMBER = re.compile(r"(?<![\w.])\d+(?:\.(\d+))?(?:e(-?\d+))?")
SIGNS = str.maketrans({"−": "-", "×": "*", "⊙": "*", "·": "@", "²": "**2", "^": "**"})


def _cellwise(function):
    return np.frompyfunc(function, 1, 1)


def _tanh(net):
    return 1 - 2 / ((2 * net).exp() + 1)


def _normal(net):
    return Decimal(NormalDist().cdf(float(net)))


FUNCTIONS = {
    "exp": _cellwise(Decimal.exp),
    "ln": _cellwise(Decimal.ln),
    "sqrt": _cellwise(Decimal.sqrt),
    "tanh": _cellwise(_tanh),
    "sgn": _cellwise(lambda value: Decimal((value > 0) - (value < 0))),
    "step": _cellwise(lambda net: Decimal(net >= 0)),
    "sign": _cellwise(lambda net: Decimal(1 if net >= 0 else -1)),
    "Φ": _normal,
    "φ": lambda net: Decimal(NormalDist().pdf(float(net))),
    "max": max,
    "sum": np.sum,
    "linear": lambda net: net,
    "sigmoid": _cellwise(lambda net: 1 / (1 + (-net).exp())),
    "relu": _cellwise(lambda net: max(net, Decimal(0))),
    "leaky_relu": _cellwise(lambda net: max(net, net / 100)),
    "softplus": _cellwise(lambda net: (1 + net.exp()).ln()),
    "elu": _cellwise(lambda net: net if net > 0 else net.exp() - 1),
    "gelu": _cellwise(lambda net: net * _normal(net)),
    "softmax": lambda nets: FUNCTIONS["exp"](nets) / FUNCTIONS["exp"](nets).sum(),
}


def is_only_numbers(text):
    return not re.search(r"[^\W\d²]|…", re.sub(rf"\b(?:{'|'.join(FUNCTIONS)})\(|(?<=\d)e", "", text))


def redone(text):
    """A flat list of numbers. A matrix is written as [[1, 2], [3, 4]]."""
    source = NUMBER.sub(r"D('\g<0>')", text.translate(SIGNS)).replace("[[", "A([[").replace("]]", "]])")
    with localcontext(prec=50):
        return np.ravel(eval(source, {**FUNCTIONS, "D": Decimal, "A": np.array})).tolist()


def gives(numbers, result):
    """Whether each printed result is right to its last printed digit."""
    try:
        values = redone(numbers)
    except ArithmeticError:
        return False
    halves = [
        Decimal("0.5").scaleb(int(each[2] or 0) - len(each[1] or "")) for each in NUMBER.finditer(result)
    ]
    # The calculator's Φ is only a float.
    play = Decimal("2e-16") if re.search("Φ|φ|gelu", numbers) else 0
    return all(
        abs(value - printed) <= half + play
        for value, printed, half in zip(values, redone(result), halves, strict=True)
    )


def on_one_line(lines):
    """An equation with tall brackets, with each matrix as [[1, 2], [3, 4]]."""
    parts = []
    for place, line in enumerate(lines):
        if not re.sub("[⎡⎢⎣].*?[⎤⎥⎦]", "", line).strip():
            continue

        def whole(match, place=place):
            first = last = place
            while lines[first][match.start()] in "⎢⎣":
                first -= 1
            while lines[last][match.start()] in "⎢⎡":
                last += 1
            rows = [row[match.start() + 1 : match.end() - 1].split() for row in lines[first : last + 1]]
            return "[" + ", ".join(f"[{', '.join(row)}]" for row in rows) + "]"

        parts.append(re.sub(r"[⎡⎢⎣\[].*?[⎤⎥⎦\]]", whole, line).strip())
    return " ".join(parts)
