"""A write-up in the making: its paragraphs, its numbered tables, and the user's names for things."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.results import Result
from sdtlab.results.conditions import Renaming
from sdtlab.results.document import italic
from sdtlab.results.grids import Grid
from sdtlab.results.headings import heading
from sdtlab.results.wording import MISSING, cell, cells, one_line
from sdtlab.tables.numerals import number
from sdtlab.writing import notation as apa
from sdtlab.writing.notation import EMPTY, LIMITS, Row

MOST_ROWS = 200
_UNBROKEN = "\N{NO-BREAK SPACE}"
_HEADS = {
    "df": apa.DF,
    "df_error": f"Error {apa.DF}",
    "p": apa.P,
    "p_holm": f"Holm's {apa.P}",
    "p_equivalence": f"Equivalence {apa.P}",
    "g2": apa.G2,
    "g2_difference": f"Δ{apa.G2}",
    "se": italic("SE"),
    "sd": italic("SD"),
    "bayes_factor": "BF₁₀",
    "bayes_factor_narrow": "Narrow prior",
    "bayes_factor_wide": "Wide prior",
    "probability_positive": f"Pr(>{_UNBROKEN}0)",
    "probability_within": "Pr(within bound)",
    "parameter": "Measure",
    "term": "Effect",
}
_DEFINITIONS = {
    "μ": "mean of the target distribution",
    "σ": f"{italic('SD')} of the target distribution",
    apa.symbol("d_a"): "sensitivity under unequal variances",
    apa.symbol("criterion"): "response criterion",
    apa.symbol("c1"): "criterion for picking anyone",
    "δ": "log departure of a gap between thresholds from its linear spacing",
    "AUC": "area under the receiver operating characteristic (ROC)",
}


class Draft:
    """Sentences are added a paragraph at a time. A table is added where the text first cites it."""

    def __init__(self, result: Result, labels: Mapping[str, str] | None) -> None:
        self.result = result
        self.paragraphs: list[str] = []
        self.tables: list[Grid] = []
        self.level: float = result.settings.get("level") or 0.95
        self.is_bayesian = result.settings.get("method") == "bayes"
        self.interval = f"{100 * self.level:g}% {'CrI' if self.is_bayesian else 'CI'}"
        self._renamed = Renaming(labels)
        self._reworded = Renaming(
            {old: new for old, new in self._renamed.labels.items() if number(old) is None}
        )

    @property
    def abbreviation(self) -> str:
        """What the intervals are, for the note of a table."""
        return "CrI = credible interval." if self.is_bayesian else "CI = confidence interval."

    def name(self, text: Any) -> str:
        """Text from the data, under any new name that the user gave it."""
        return one_line(self._renamed(str(text)))

    def reworded(self, sentence: str) -> str:
        """One of the result's own sentences. A level that is a number stays, since it could be a figure."""
        return one_line(self._reworded(self.result.spelt(sentence)))

    def where(self, levels: Mapping[str, str]) -> str:
        return self.name(", ".join(f"{factor} = {level}" for factor, level in levels.items()))

    def is_significant(self, p: float) -> bool:
        return bool(p <= 1 - self.level + 1e-12)

    def say(self, *sentences: str) -> None:
        """Add a paragraph."""
        if text := " ".join(filter(None, sentences)):
            self.paragraphs.append(text)

    def go_on(self, *sentences: str) -> None:
        """Add to the last paragraph."""
        self.say(self.paragraphs.pop(), *sentences)

    def value(self, row: Row, name: str) -> str:
        """An estimate alone."""
        return apa.number(
            row["estimate"], apa.decimals_for([row], name), at_most_one=apa.is_at_most_one(name)
        )

    def estimate(self, row: Row, name: str) -> str:
        """An estimate and its interval, as in "0.22, 95% CI [0.13, 0.32]"."""
        decimals = apa.decimals_for([row], name, exact=True)
        bounded = apa.is_at_most_one(name)
        text = apa.number(row["estimate"], decimals, at_most_one=bounded)
        limits = apa.limits(row, decimals, bounded)
        return f"{text}, {self.interval} {limits}" if limits else text

    def measures(self, rows: Mapping[str, Row]) -> str:
        """Several quantities' estimates in a clause."""
        known = {name: row for name, row in rows.items() if not np.isnan(row["estimate"])}
        return apa.listed(
            [f"{apa.symbol(name)} was {self.estimate(row, name)}" for name, row in known.items()]
        )

    def table(self, title: str, frame: pd.DataFrame, note: str = "", heads: Mapping[str, str] = {}) -> str:
        """Add a tidy table, with any limits in one column, and return its name."""
        if len(frame) > MOST_ROWS:
            note = f"These are the first {MOST_ROWS} of {len(frame):,} rows. {note}"
        frame = frame.head(MOST_ROWS).reset_index(drop=True)
        has_limits = set(LIMITS) <= set(frame)
        merged = ("p_is_bound", "upper") if has_limits else ("p_is_bound",)
        columns = [(name, self._column(frame, name)) for name in frame if name not in merged]
        columns = [(name, texts) for name, texts in columns if set(texts) - {EMPTY}]
        named = {**_HEADS, "lower": self.interval if has_limits else "Lower", **heads}
        header = [named.get(name) or apa.capital(heading(self.name(name))) for name, _ in columns]
        rows = list(zip(*(texts for _, texts in columns), strict=True))
        numeric = [frame[name].dtype.kind in "fiu" for name, _ in columns]
        return self._add(title, header, rows, numeric, note)

    def _column(self, frame: pd.DataFrame, name: str) -> list[str]:
        values = frame[name]
        if name == "parameter":
            return [apa.column_head(own) for own in values]
        if values.dtype.kind not in "fiu":
            return [self.name(cell(own)) if pd.notna(own) else EMPTY for own in values]
        if name in ("p", "p_holm", "p_equivalence") or name.startswith("probability_"):
            bounds = frame.get("p_is_bound", pd.Series(False, frame.index)).eq(True)
            return [apa.p_value(*own) for own in zip(values, bounds, strict=True)]
        if name.startswith("bayes_factor"):
            return list(map(apa.bayes_factor, values))
        if name in LIMITS and set(LIMITS) <= set(frame):
            return self._on_its_scale(frame, name)
        if name in ("statistic", "g2", "g2_difference"):
            return list(map(apa.number, values))
        if name in ("df", "df_error"):
            return list(map(apa.degrees, values))
        return [
            EMPTY if text == MISSING else re.sub("^-", "−", text) for text in cells(frame[[name]]).iloc[:, 0]
        ]

    def _on_its_scale(self, frame: pd.DataFrame, name: str) -> list[str]:
        """Each quantity has the same decimals in all its rows."""
        texts = pd.Series(EMPTY, frame.index, dtype=object)
        for quantity, own in frame.groupby(
            frame.get("parameter", frame.get("name", pd.Series("", frame.index)))
        ):
            rows = own.to_dict("records")
            decimals = apa.decimals_for(rows, str(quantity))
            bounded = apa.is_at_most_one(str(quantity))
            texts[own.index] = [
                apa.limits(row, decimals, bounded) or EMPTY
                if name == "lower"
                else apa.number(row[name], decimals, at_most_one=bounded)
                for row in rows
            ]
        return texts.tolist()

    def by_condition(
        self, title: str, frame: pd.DataFrame, note: str = "", across: Sequence[str] = ()
    ) -> str:
        """Add a table of estimates with their limits, from factors, parameter, estimate, lower and upper.

        The factors ``across`` head the columns. By default the quantities do, or the conditions if fewer.
        """
        frame = frame.reset_index(drop=True)
        factors = [name for name in frame if name not in ("parameter", *LIMITS)]
        down = [name for name in factors if name not in across]
        if not across:
            is_tall = len(frame[factors].drop_duplicates() if factors else [0]) < frame["parameter"].nunique()
            down, across = (["parameter"], factors) if is_tall else (factors, ["parameter"])
        labels = {name: self._column(frame.astype({name: str}), name) for name in (*down, *across)}
        estimates, limits = (self._on_its_scale(frame, name) for name in LIMITS[:2])
        texts: dict[tuple[str, ...], dict[str, str]] = {}
        heads: dict[str, None] = {}
        for row, (estimate, ends) in enumerate(zip(estimates, limits, strict=True)):
            head = ", ".join(labels[name][row] for name in across) or "Estimate"
            text = estimate if ends == EMPTY else f"{estimate} {ends.replace(' ', _UNBROKEN)}"
            texts.setdefault(tuple(labels[name][row] for name in down), {})[head] = text
            heads[head] = None
        if set(limits) != {EMPTY}:
            note = f"{note} Brackets hold {self.interval}s."
        corner = ["Measure" if name == "parameter" else apa.capital(self.name(name)) for name in down]
        rows = [[*stub, *(own.get(head, EMPTY) for head in heads)] for stub, own in texts.items()]
        return self._add(title, [*corner, *heads], rows, [False] * len(corner) + [True] * len(heads), note)

    def _add(
        self, title: str, header: Sequence[str], rows: Sequence[Sequence[str]], numeric: list[bool], note: str
    ) -> str:
        if self.interval.endswith("I") and (self.interval in header or self.interval in note):
            note += f" {self.abbreviation}"
        shown = {text.split()[-1] for row in (header, *rows) for text in row if text.strip()}
        if defined := [f"{name} = {meaning}" for name, meaning in _DEFINITIONS.items() if name in shown]:
            note += f" {'; '.join(defined)}."
        if any(EMPTY in row for row in rows):
            note += " A dash marks what does not apply or could not be estimated."
        self.tables.append(Grid(title, list(header), numeric, list(map(list, rows)), note=note.strip()))
        return f"Table {len(self.tables)}"
