import csv

import pytest
from specimens import SCRIPT, specimen

from sdtlab import InputError
from sdtlab.results import Estimate, GroupResult, Result


def test_tables_stack_the_groups():
    assert specimen().table().iloc[2, :5].tolist() == ["=1+1", "rate", 0.36, 0.25, float("inf")]
    assert specimen().table("participants").iloc[0, :4].tolist() == [SCRIPT, SCRIPT, "mu", 1.25]
    with pytest.raises(InputError, match="Did you mean 'rates'"):
        specimen().table("rate")
    with pytest.raises(InputError, match="3 groups"):
        _ = specimen().estimates


def test_a_group_column_does_not_displace_the_tables_own():
    result = Result("", "", [GroupResult({"name": "Ann"}, estimates={"mu": Estimate(1.0)})])
    assert result.table().iloc[0, :2].to_dict() == {"group_name": "Ann", "name": "mu"}


def exported(tmp_path, suffix):
    specimen().split()[1].export(tmp_path / f"t{suffix}", "rates")
    return (tmp_path / f"t{suffix}").read_text(encoding="utf-8-sig").splitlines()


def test_csv_defuses_formulas_and_keeps_numbers(tmp_path):
    rows = list(csv.reader(exported(tmp_path, ".csv")))
    assert rows[2] == ["'=1+1", "'=1+1", "1", repr(1 / 3), "False"]
    assert rows[6][3] == "-2.5"


def test_markdown_and_latex_keep_labels_as_text(tmp_path):
    markdown, latex = exported(tmp_path, ".md"), exported(tmp_path, ".tex")
    assert markdown[2] == r"| =1+1 | \<script\>alert(1)\</script\> | 0 | 0.100 | yes |"
    assert markdown[6] == r"| =1+1 | a\|b \& 50% | 4 | -∞ | yes |"
    assert latex[6] == r"=1+1 & \$\textbackslash{}x\$ & 2 & -- & yes \\"
    assert latex[8] == r"=1+1 & a$|$b \& 50\% & 4 & $-$$\infty$ & yes \\"


def test_notebook_form_escapes_labels():
    shown = specimen()._repr_html_()
    assert "<script" not in shown
    assert "&lt;script&gt;" in shown
