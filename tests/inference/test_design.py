"""Design matrices beside R's ``model.matrix``."""

import json
import shutil
import subprocess
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from sdtlab import InputError, ratings
from sdtlab.inference.design.cases import Cases
from sdtlab.inference.design.coding import Coding
from sdtlab.inference.design.formulas import parse_formula

FRAME = pd.DataFrame(
    product(["A", "B"], ["u", "v", "w"], ["m", "n"], [1.0, 2.5, 7.0]), columns=["a", "b", "c", "x"]
)
TERMS = [":".join(names) for size in range(1, 5) for names in combinations("abcx", size)]
OPERATORS = [
    "a*b - b:a", "(a+b+c)*(a+b+c)", "a:b + a + b", "(a+b+c)^2", "(a+b+c+x)^3 - a:b:x", "a/b", "a/b/c", "a/x",
    "(a+b)/c", "a*b*c - 1", "b:a + a", "-1 + a*x", "a + 0 + b", "(a+b):x", "a*(b+x)", "a - a", "a*b/c",
    "C(b, sum)", "C(a, sum)*C(b, sum)", "0 + C(b, sum)", "relevel(b, ref = 'w')", "a*relevel(b, 'v')",
    "factor(x)*a", "log(x) + a", "scale(x)*a",
]  # fmt: skip
# For each formula: the columns that are not aliased, and whether other reference levels give another model.
R_SCRIPT = """
rows <- read.csv("rows.csv", stringsAsFactors = TRUE)
turned <- rows
for (name in c("a", "b", "c")) turned[[name]] <- factor(rows[[name]], rev(levels(rows[[name]])))
for (text in readLines("formulas.txt")) {
  m <- model.matrix(as.formula(paste("~", text)), rows)
  q <- qr(m)
  moves <- qr(cbind(m, model.matrix(as.formula(paste("~", text)), turned)))$rank > q$rank
  kept <- m[, sort(q$pivot[seq_len(q$rank)])]
  cat(sprintf('[%d, [%s]]\\n', moves, paste(sprintf("%.12g", kept), collapse = ",")))
}
"""


def every_formula():
    rng = np.random.default_rng(0)
    sums = [" + ".join(rng.permutation(own)) for size in (1, 2, 3) for own in combinations(TERMS, size)]
    return [*sums, *(f"0 + {text}" for text in sums), *OPERATORS]


@pytest.fixture(scope="module")
def data():
    rows = np.arange(len(FRAME))
    return ratings.read(FRAME.assign(stimulus=np.where(rows % 2, "signal", "noise"), rating=1 + rows % 2))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_every_formula_of_up_to_three_terms_has_rs_columns_or_is_refused_with_reason(data, tmp_path):
    formulas = every_formula()
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "formulas.txt").write_text("\n".join(formulas) + "\n")
    (tmp_path / "matrices.R").write_text(R_SCRIPT)
    printed = subprocess.run(
        ["Rscript", "matrices.R"], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    parsed = [parse_formula(f"mu ~ {text}") for text in formulas]
    cases = Cases(data, parsed, None, {})
    assert len(formulas) == 2 * 575 + len(OPERATORS)
    for formula, line in zip(parsed, printed.stdout.splitlines(), strict=True):
        depends_on_reference, numbers = json.loads(line)
        if depends_on_reference:
            with pytest.raises(InputError, match="which level is the reference"):
                Coding(cases, formula.fixed, formula.text, 200)
            continue
        coding, theirs = (
            Coding(cases, formula.fixed, formula.text, 200),
            np.reshape(numbers, (-1, len(FRAME))),
        )
        reported, balanced = (
            np.array([column.values[cases.unit_of_row] for column in columns])
            for columns in (coding.reported(centred=False), coding.balanced())
        )
        np.testing.assert_allclose(reported, theirs, atol=1e-9, err_msg=formula.text)
        assert (
            np.linalg.matrix_rank(np.vstack([balanced, theirs]), tol=1e-8) == len(balanced) == len(theirs)
        ), formula.text


def test_any_two_levels_are_one_step_apart_in_the_balanced_coding(data):
    formula = parse_formula("mu ~ b")
    cases = Cases(data, [formula], None, {})
    levels = np.array(
        [own.values[cases.condition_cases] for own in Coding(cases, formula.fixed, "", 9).balanced()]
    )
    assert levels[1:].sum(axis=1) == pytest.approx([0, 0])
    assert [np.linalg.norm(one - other) for one, other in combinations(levels.T, 2)] == pytest.approx([1] * 3)
