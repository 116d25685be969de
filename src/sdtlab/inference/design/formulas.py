"""Formulas in the notation of R and lme4 (Wilkinson and Rogers 1973). They are parsed, never run."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from sdtlab.errors import InputError, suggest

NUMERIC_TRANSFORMS = ("scale", "center", "log")
_FUNCTIONS = "factor(x), scale(x), center(x), log(x), year(x), C(x, sum) or relevel(x, ref = 'level')"
_NAME = r"`[^`]+`|[^\W\d][\w.]*"
_TOKEN = re.compile(rf"""\s*({_NAME}|"[^"]*"|'[^']*'|\d+(?:\.\d+)?|\|\||[-+*:/^()|,=])""")
_EXAMPLE = "mu ~ condition + (1 + condition | participant)"
_LONGEST = 500
_MOST_TERMS = 256
_DEEPEST = 20


@dataclass(frozen=True)
class Variable:
    """A column of the data, perhaps transformed.

    The transforms ``factor``, ``sum`` and ``relevel`` make a factor, the last with a ``reference`` level.
    """

    column: str
    transform: str = ""
    reference: str = ""


Term = tuple[Variable, ...]  # a main effect or an interaction


@dataclass(frozen=True)
class Terms:
    """The right side of a formula, expanded. Terms are in R's order, main effects first."""

    terms: tuple[Term, ...] = ()
    intercept: bool = True

    @classmethod
    def of(cls, terms: Iterable[Term], intercept: bool = True) -> Self:
        """These terms without repeats, in order."""
        return cls(tuple(sorted(_distinct(term for term in terms if term), key=len)), intercept)

    @property
    def variables(self) -> list[Variable]:
        """Every variable that a term uses."""
        return list(dict.fromkeys(variable for term in self.terms for variable in term))


@dataclass(frozen=True)
class RandomTerm:
    """``(terms | grouping)``.

    An ``implied`` term is one that the user did not write. Unless it is ``correlated``, its slopes are
    independent, with one SD for each effect. ``double_bar`` marks a part of a term written with ``||``.
    """

    terms: Terms
    grouping: tuple[Variable, ...]
    correlated: bool = True
    implied: bool = False
    double_bar: bool = False


@dataclass(frozen=True)
class Formula:
    """One parameter's fixed and random terms. ``text`` is what the user wrote, if anything."""

    parameter: str
    text: str = ""
    fixed: Terms = field(default_factory=Terms)
    random: tuple[RandomTerm, ...] = ()

    @property
    def predictors(self) -> list[Variable]:
        """Every variable that has a fixed effect or a random slope."""
        parts = [self.fixed, *(term.terms for term in self.random)]
        return list(dict.fromkeys(variable for part in parts for variable in part.variables))


def formula_list(formula: str | Sequence[str] | None) -> list[str]:
    """The formulas, whether one or several were given."""
    return [formula] if isinstance(formula, str) else list(formula or ())


def formula_error(text: str, cause: str) -> InputError:
    """The error for a formula that cannot be used."""
    return InputError(f"Cannot use the formula {text!r}: {cause}", "formula")


def parameter_of(text: str) -> str:
    """The left side of a formula."""
    return text.partition("~")[0].strip()


def parse_formulas(texts: Sequence[str], parameters: Sequence[str]) -> dict[str, Formula]:
    """The formulas by parameter. Each must be for a different one of ``parameters``."""
    formulas: dict[str, Formula] = {}
    for text in texts:
        formula = parse_formula(text)
        name = formula.parameter
        if name not in parameters:
            raise formula_error(
                text,
                f"this model has no free parameter {name!r}.{suggest(name, parameters)} "
                f"Its parameters are: {', '.join(parameters)}.",
            )
        if name in formulas:
            raise formula_error(text, f"{name} already has one. Join their terms with +.")
        formulas[name] = formula
    return formulas


def parse_formula(text: str) -> Formula:
    """Expand a formula into its fixed terms and its random terms.

    >>> formula = parse_formula("mu ~ (a + b + c)^2 - b:a + (1 | participant)")
    >>> [":".join(variable.column for variable in term) for term in formula.fixed.terms]
    ['a', 'b', 'c', 'a:c', 'b:c']
    """
    if "~" not in text or len(text) > _LONGEST:
        raise formula_error(text[:_LONGEST], f'write a parameter, "~" and then terms, as in "{_EXAMPLE}".')
    parser = _Parser(text, _tokens(text))
    fixed = parser.whole()
    if not fixed.terms and not fixed.intercept:
        raise formula_error(text, f"it has no fixed term. Fix a parameter as --prior {parameter_of(text)}=0.")
    return Formula(parameter_of(text), text.strip(), fixed, tuple(parser.random))


def _tokens(text: str) -> list[str]:
    rest = text.partition("~")[2].rstrip()
    tokens = []
    while rest:
        if not (match := _TOKEN.match(rest)):
            raise formula_error(
                text,
                f"cannot read {rest.strip()!r}. A formula holds column names, + - * : / ^ | and brackets. "
                "Put a name with spaces or symbols between backticks.",
            )
        tokens.append(match[1])
        rest = rest[match.end() :]
    return tokens


def _distinct(terms: Iterable[Term]) -> list[Term]:
    first: dict[frozenset[Variable], Term] = {}
    for term in terms:
        first.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
    return list(first.values())


class _Parser:
    """Recursive descent, with R's precedence: ``^``, then ``:``, then ``*`` and ``/``, then sums."""

    def __init__(self, text: str, tokens: list[str]) -> None:
        self.text = text
        self.tokens = tokens
        self.variables: dict[Variable, None] = {}  # in order of first mention
        self.random: list[RandomTerm] = []
        self.intercept = True
        self.depth = 0

    def whole(self) -> Terms:
        terms = self._sum()
        if self.tokens:
            raise self._malformed()
        order = list(self.variables)
        return Terms.of((tuple(sorted(term, key=order.index)) for term in terms), self.intercept)

    def _malformed(self) -> InputError:
        return formula_error(
            self.text,
            f'a bracket, a term or an operator is missing or misplaced. Write it like "{_EXAMPLE}".',
        )

    def _take(self, *tokens: str) -> str:
        """The next token if it is one of these, and otherwise nothing."""
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in tokens else ""

    def _next(self) -> str:
        if not self.tokens:
            raise self._malformed()
        return self.tokens.pop(0)

    def _expect(self, token: str) -> None:
        if self._next() != token:
            raise self._malformed()

    def _sum(self) -> list[Term]:
        terms: list[Term] = []
        sign = self._take("+", "-") or "+"
        while sign:
            if self.depth == 0 and (number := self._take("0", "1")):
                self.intercept = (number == "1") == (sign == "+")
            elif self.depth == 0 and sign == "+" and (end := self._end_of_random_term()):
                self._random_term(self.tokens[1:end])
                del self.tokens[: end + 1]
            elif sign == "+":
                terms = _distinct([*terms, *self._product()])
            else:
                removed = {frozenset(term) for term in self._product()}
                terms = [term for term in terms if frozenset(term) not in removed]
            sign = self._take("+", "-")
        return terms

    def _product(self) -> list[Term]:
        terms = self._interaction()
        while operator := self._take("*", "/"):
            right = self._interaction()
            if operator == "*":
                terms = _distinct([*terms, *right, *self._crossed(terms, right)])
            else:
                outer = tuple(variable for term in terms for variable in term)
                terms = _distinct([*terms, *self._crossed([outer], right)])
        return terms

    def _interaction(self) -> list[Term]:
        terms = self._power()
        while self._take(":"):
            terms = self._crossed(terms, self._power())
        return terms

    def _power(self) -> list[Term]:
        terms = base = self._atom()
        if self._take("^"):
            power = self._next()
            if not power.isdecimal() or int(power) < 2:
                raise formula_error(self.text, "^ takes a whole number from 2, as in (a + b + c)^2.")
            if len(base) == 1:
                raise formula_error(
                    self.text, "^ crosses terms, so it does nothing to one. For a square, add it as a column."
                )
            for _ in range(min(int(power), len(base)) - 1):
                terms = self._crossed(base, terms)
        return terms

    def _crossed(self, left: list[Term], right: list[Term]) -> list[Term]:
        terms = _distinct(one + other for one in left for other in right)
        if len(terms) > _MOST_TERMS:
            raise formula_error(self.text, f"it expands to over {_MOST_TERMS} terms. Cross fewer predictors.")
        return terms

    def _atom(self) -> list[Term]:
        if not self._take("("):
            variable = self._variable()
            self.variables[variable] = None
            return [(variable,)]
        self.depth += 1
        terms = self._sum() if self.depth < _DEEPEST else []
        self.depth -= 1
        self._expect(")")
        if not terms:
            raise self._malformed()
        return terms

    def _variable(self) -> Variable:
        name = self._next()
        if not re.fullmatch(_NAME, name):
            raise self._malformed()
        if not self._take("("):
            return Variable(name.strip("`").strip().casefold())
        unknown = formula_error(self.text, f"{name}(...) is not known. Use one of: {_FUNCTIONS}.")
        if name not in (*NUMERIC_TRANSFORMS, "factor", "year", "C", "relevel"):
            raise unknown
        inner = self._variable()
        if inner.transform and not (inner.transform == "factor" and name in ("C", "relevel")):
            raise unknown
        variable = Variable(inner.column, name)
        if name == "year":
            variable = Variable(f"year({inner.column})")
        elif name == "C":
            if not (self._take(",") and self._take("sum", "contr.sum")):
                raise unknown
            variable = Variable(inner.column, "sum")
        elif name == "relevel":
            self._expect(",")
            if self._take("ref"):
                self._expect("=")
            variable = Variable(inner.column, name, self._next().strip("\"'`"))
        self._expect(")")
        return variable

    def _end_of_random_term(self) -> int:
        """Where the bracket that opens here closes, if it holds a bar; otherwise 0."""
        depth = 0
        for place, token in enumerate(self.tokens):
            depth += (token == "(") - (token == ")")
            if depth == 0:
                return place if {"|", "||"} & set(self.tokens[:place]) else 0
        return 0

    def _random_term(self, tokens: list[str]) -> None:
        """As in lme4, ``(1 | a/b)`` is a term for each depth, and ``||`` a term for each of its own."""
        bar = "|" if "|" in tokens else "||"
        place = tokens.index(bar)
        left, right = _Parser(self.text, tokens[:place]), _Parser(self.text, tokens[place + 1 :])
        terms, groupings = left.whole(), right.whole()
        if left.random or right.random or not groupings.terms or not (terms.terms or terms.intercept):
            raise formula_error(self.text, "write a random term as + (1 + condition | participant).")
        parts = [terms]
        if bar == "||":
            parts = [Terms()] if terms.intercept else []
            parts += [Terms((term,), intercept=False) for term in terms.terms]
        self.random += [
            RandomTerm(part, tuple(Variable(own.column) for own in grouping), double_bar=bar == "||")
            for grouping in groupings.terms
            for part in parts
        ]
