"""Plain arithmetic, evaluated exactly and without running code.

A formula has numbers with decimal points, names, `+ - * / ^`, brackets and the `FUNCTIONS`. Currency signs
and commas between thousands are ignored, and `5%` is 0.05.
"""

import ast
import decimal
import math
import operator
import re
import statistics
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from textwrap import shorten
from typing import Any

from simpleeval import SimpleEval

from rumbo.errors import RumboError
from rumbo.messages import Message

LONGEST_FORMULA, DEEPEST_FORMULA = 60_000, 200
LARGEST = 10**30
NAME = r"[^\W\d]\w*"
AGGREGATES = ("sum", "average", "median", "min", "max", "count")
ROUNDINGS = ("round", "ceil", "floor")
FUNCTIONS = (*AGGREGATES, *ROUNDINGS, "abs", "sqrt")

# A root has no exact value, and a long run of compound interest has too long a one.
_EXACT_BITS, _PRECISE = 4000, decimal.Context(prec=50, Emax=999, Emin=-999)
_SYNONYMS = {"avg": "average", "mean": "average"}
_SIGNS = str.maketrans({**dict(zip("×·÷−–[]", "**/--()", strict=True)), "²": "^2", "³": "^3"})
_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?"
_TOKEN = re.compile(
    rf"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{{1,3}}(?!\d))?)|(?P<name>{NAME})|(?P<skipped>[\s$€£¥]+)|\*\*|."
)
_GROUPED_NUMBER = re.compile(rf"(?P<number>{_GROUPED})")


@dataclass(frozen=True)
class Formula:
    """`tree` has only constants (as fractions), names, calls and arithmetic. `numbers` are as written: 5 for 5%."""

    text: str
    tree: ast.expr
    numbers: tuple[Fraction, ...]
    names: tuple[str, ...]

    def value(self, names: Mapping[str, Fraction] | None = None) -> Fraction:
        """Raises a `bad_formula` error if a name has no value, a divisor is zero or a result is enormous."""
        for name in self.names:
            if name not in (names or {}):
                raise _refusal(self.text, Message(f"“{name}” has no value", f"«{name}» no tiene valor"))
        try:
            evaluator = SimpleEval(_OPERATORS, _FUNCTIONS, dict(names or {}))
            return _bounded(evaluator.eval(self.text, previously_parsed=self.tree))
        except ZeroDivisionError:
            cause = Message("it divides by zero", "divide entre cero")
        except (OverflowError, decimal.Overflow):
            cause = Message("it gives a number above 10^30", "da un número mayor que 10^30")
        except decimal.InvalidOperation:
            cause = Message("it takes a root of a negative number", "saca la raíz de un número negativo")
        raise _refusal(self.text, cause)


def parse_formula(text: str) -> Formula:
    """Raises a `bad_formula` error that says what is wrong with it."""
    if len(text) > LONGEST_FORMULA:
        limit = LONGEST_FORMULA
        raise _refusal(text, Message(f"it has over {limit} characters", f"tiene más de {limit} caracteres"))
    # Python sees only placeholders, so its keywords are ordinary names and its floats never round a number.
    operands: list[Fraction | str] = []
    source = []
    for kind, token in _tokens(text):
        if kind in ("number", "name"):
            source.append(f"_{len(operands)}")
            operands.append(token if kind == "name" else _number(text, token))
        elif token == "%" and source and source[-1].startswith("_"):
            source[-1] = f"({source[-1]}/100)"
        elif token in "+-**/^(),":
            source.append(token.replace("^", "**"))
        else:
            raise _refusal(text, Message(f"“{token}” is not arithmetic", f"«{token}» no es aritmética"))
    try:
        parsed = ast.parse(" ".join(source), mode="eval").body
    except SyntaxError:
        raise _refusal(text, _MALFORMED) from None
    except (RecursionError, MemoryError):
        raise _refusal(text, _TOO_DEEP) from None
    names: dict[str, None] = {}
    tree = _checked(parsed, text, operands, names, 0)
    return Formula(text, tree, tuple(it for it in operands if isinstance(it, Fraction)), tuple(names))


def formula_text(node: ast.expr, operand: Callable[[str], str] = str) -> str:
    """A tree as a formula, with only the brackets that it needs. `operand` writes each name."""

    def inner(child: ast.expr, least: int) -> str:
        text = formula_text(child, operand)
        return text if _precedence(child) >= least else f"({text})"

    match node:
        case ast.BinOp(left, ast.Pow(), right):
            return f"{inner(left, 4)}^{inner(right, 4)}"
        case ast.BinOp(left, op, right):
            sign, level = _BINARY[type(op)]
            return f"{inner(left, level)} {sign} {inner(right, level + 1)}"
        case ast.UnaryOp(_, child):
            # Spreadsheets read -2^2 as 4.
            return f"-{inner(child, 4)}"
        case ast.Call(ast.Name(function), arguments):
            return f"{function}({', '.join(formula_text(each, operand) for each in arguments)})"
        case ast.Name(name):
            return operand(name)
    return plain_number(constant_of(node) or Fraction(0))


def constant(value: Fraction | int) -> ast.expr:
    number: Any = Fraction(value)
    return ast.Constant(number)


def constant_of(node: ast.AST) -> Fraction | None:
    value: object = node.value if isinstance(node, ast.Constant) else None
    return value if isinstance(value, Fraction) else None


def exact(value: float) -> Fraction:
    """The number that a float was written as: a tenth for 0.1."""
    return Fraction(str(value))


def plain_number(value: Fraction) -> str:
    """In digits with a decimal point, and no exponent or grouping."""
    return f"{_as_decimal(value).normalize(_PRECISE):f}"


def round_half_up(value: Fraction, places: Fraction | int = 0) -> Fraction:
    """As people and spreadsheets round: a half goes away from zero."""
    step = Fraction(10) ** -max(-40, min(40, int(places)))
    return math.floor(abs(value) / step + Fraction(1, 2)) * step * (-1 if value < 0 else 1)


_BINARY: dict[type, tuple[str, int]] = {
    ast.Add: ("+", 1),
    ast.Sub: ("-", 1),
    ast.Mult: ("*", 2),
    ast.Div: ("/", 2),
    ast.Pow: ("^", 3),
}
_MALFORMED = Message(
    "it is malformed: check its brackets and operators, and write decimals with a point",
    "está mal formada: revisa los paréntesis y los operadores, y escribe los decimales con punto",
)
_TOO_DEEP = Message(
    f"it chains more than {DEEPEST_FORMULA} operations; use sum(a, b, …) or split it",
    f"encadena más de {DEEPEST_FORMULA} operaciones; usa sum(a, b, …) o divídela",
)


def _precedence(node: ast.expr) -> int:
    if isinstance(node, ast.BinOp):
        return _BINARY[type(node.op)][1]
    return 1 if isinstance(node, ast.UnaryOp) else 4


def _refusal(text: str, cause: Message) -> RumboError:
    shown = shorten(text[:200], 80, placeholder="…") if len(text) > 80 else text
    return RumboError(
        "bad_formula",
        f"The formula “{shown}” cannot be worked out: {cause.en}.",
        f"No se puede calcular la fórmula «{shown}»: {cause.es}.",
    )


def _tokens(text: str) -> Iterator[tuple[str | None, str]]:
    """In `max(1,200)` the comma parts two numbers, unless the formula parts others with a comma and a space."""
    text = text.translate(_SIGNS).strip().removeprefix("=")
    is_spaced, in_list, previous, place = ", " in text, [False], "", 0
    while place < len(text):
        grouped = _GROUPED_NUMBER.match(text, place) if is_spaced or not in_list[-1] else None
        match = grouped or _TOKEN.match(text, place)
        assert match
        place = match.end()
        if match[0] == "(":
            in_list.append(_function_name(previous) in (*AGGREGATES, "round"))
        elif match[0] == ")" and len(in_list) > 1:
            in_list.pop()
        if match.lastgroup != "skipped":
            previous = match[0]
            yield match.lastgroup, match[0]


def _function_name(word: str) -> str:
    return _SYNONYMS.get(word.lower(), word.lower())


def _number(text: str, digits: str) -> Fraction:
    if len(digits) > 60 or (number := Fraction(digits.replace(",", ""))) > LARGEST:
        raise _refusal(text, Message("one of its numbers is too long", "uno de sus números es demasiado largo"))
    return number


def _checked(node: ast.expr, text: str, operands: list[Fraction | str], names: dict[str, None], depth: int) -> ast.expr:
    """The tree with its operands in place, once it is known to be arithmetic."""
    if depth > DEEPEST_FORMULA:
        raise _refusal(text, _TOO_DEEP)
    rest = (text, operands, names, depth + 1)
    match node:
        case ast.BinOp(left, op, right):
            return ast.BinOp(_checked(left, *rest), op, _checked(right, *rest))
        case ast.UnaryOp(sign, child):
            return ast.UnaryOp(sign, _checked(child, *rest)) if isinstance(sign, ast.USub) else _checked(child, *rest)
        case ast.Constant(int(hundred)):
            return constant(hundred)
        case ast.Name(placeholder):
            operand = operands[int(placeholder[1:])]
            if isinstance(operand, Fraction):
                return constant(operand)
            names[operand] = None
            return ast.Name(operand)
        case ast.Call(ast.Name(placeholder), arguments, []) if isinstance(word := operands[int(placeholder[1:])], str):
            if len(arguments) == 1 and isinstance(arguments[0], ast.Tuple):
                arguments = arguments[0].elts
            function = _function(text, word, len(arguments))
            return ast.Call(ast.Name(function), [_checked(each, *rest) for each in arguments], [])
    raise _refusal(text, _MALFORMED)


def _function(text: str, word: str, arguments: int) -> str:
    function, known = _function_name(word), ", ".join(FUNCTIONS)
    if function not in FUNCTIONS:
        cause = Message(f"“{word}” is not one of {known}", f"«{word}» no es ninguna de {known}")
    elif not arguments or (function not in AGGREGATES and arguments > 1 + (function == "round")):
        cause = Message(f"{function} cannot take {arguments} values", f"{function} no admite {arguments} valores")
    else:
        return function
    raise _refusal(text, cause)


def _as_decimal(value: Fraction) -> decimal.Decimal:
    return _PRECISE.divide(value.numerator, value.denominator)


def _bounded(value: Fraction) -> Fraction:
    if abs(value) > LARGEST:
        raise OverflowError
    return value if value.denominator.bit_length() <= _EXACT_BITS else Fraction(_as_decimal(value))


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    bits = max(base.numerator.bit_length(), base.denominator.bit_length())
    if exponent.denominator == 1 and bits * abs(exponent) <= _EXACT_BITS:
        return base**exponent.numerator
    if base == 0 and exponent < 0:
        raise ZeroDivisionError
    # Without its last digits, the cube root of 27 is 3.
    return Fraction(f"{_PRECISE.power(_as_decimal(base), _as_decimal(exponent)):.44e}")


def _guarded(operation: Callable[..., Fraction | int]) -> Callable[..., Fraction]:
    return lambda *values: _bounded(Fraction(operation(*values)))


_OPERATIONS: dict[type, Callable[..., Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.USub: operator.neg,
}
_CALLS: dict[str, Callable[..., Fraction | int]] = {
    "sum": lambda *values: sum(values),
    "average": lambda *values: statistics.mean(values),
    "median": lambda *values: statistics.median(values),
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "count": lambda *values: len(values),
    "round": round_half_up,
    "ceil": math.ceil,
    "floor": math.floor,
    "abs": abs,
    "sqrt": lambda value: _power(value, Fraction(1, 2)),
}
_OPERATORS = {node: _guarded(operation) for node, operation in _OPERATIONS.items()}
_FUNCTIONS = {name: _guarded(function) for name, function in _CALLS.items()}
