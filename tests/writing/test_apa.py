"""The write-up says what the analysis found, under the right names, in the APA's notation."""

import re
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sdtlab
from sdtlab import lineups, ratings
from sdtlab.reports import content
from sdtlab.results import GroupResult
from sdtlab.writing import effects
from sdtlab.writing.draft import Draft

NUMBER = r"(−?\d*\.\d+)"


def numbers(pattern, text):
    """The numbers that stand where the pattern has a #."""
    found = re.search(re.escape(pattern).replace(r"\#", NUMBER), text)
    assert found, text
    return [float(own.replace("−", "-")) for own in found.groups()]


def cells(simulate, **options):
    """A 2 by 2 design in which the delay costs the old 1 and the young nothing."""
    means = {("short", "young"): 2, ("long", "young"): 2, ("short", "old"): 2, ("long", "old"): 1}
    frame = pd.concat(
        simulate(mu=mu, seed=seed, **options).assign(delay=delay, age=age)
        for seed, ((delay, age), mu) in enumerate(means.items())
    )
    return frame.assign(delay=pd.Categorical(frame["delay"], ["short", "long"]))


@pytest.fixture(scope="module")
def fit():
    rows = cells(ratings.simulate, trials=3000)
    return ratings.fit(rows, "mu ~ age * delay", method="ml", bootstrap=100, contrast="delay | age")


def test_main_and_simple_effects_have_their_own_sizes(fit):
    text = sdtlab.apa(fit)
    main = "Averaged over age, μ was # for long and # for short, a difference of #, 95% CI [#, #]."
    assert numbers(main, text)[:3] == pytest.approx([1.5, 2, -0.5], abs=0.12)
    simple = numbers(
        "The simple effect of delay (long − short) on μ where age = old was #, 95% CI [#, #]", text
    )
    assert simple[0] == pytest.approx(-1, abs=0.15)
    (row,) = fit.contrasts("delay", at={"age": "old"}, parameter="mu").itertuples()
    assert simple == pytest.approx([row.estimate, row.lower, row.upper], abs=0.005)
    statistic = fit.table("terms").set_index("term")["statistic"]["age:delay"]
    assert f"The age × delay interaction on μ was significant, χ²(1) = {statistic:.2f}, p < .001." in text
    assert "CrI" not in text


def test_a_factorial_fit_leads_with_its_interaction_and_names_its_reference_cell(fit, monkeypatch):
    monkeypatch.setattr(content, "_picture", lambda chart, _: content.Picture("", chart.name, "", False))
    assert content.pictures(fit).lead.caption == "interaction"
    alone = replace(fit, settings={**fit.settings, "contrast": None}, results=[replace(fit.only, summary=[])])
    assert "Main estimates, at each predictor's reference level or mean" in repr(alone)


def test_word_has_italic_symbols_and_three_rules(fit, run, tmp_path):
    fit.save(tmp_path / "fit.json")
    done = run("report", tmp_path / "fit.json", "--apa", tmp_path / "r.docx", "--label", "old=<70+> *")
    assert done.code == 0, done.err
    document = docx.Document(tmp_path / "r.docx")
    runs = [run for paragraph in document.paragraphs for run in paragraph.runs]
    assert {"p", "G", "Note.", "Behavior Research Methods, 51"} <= {run.text for run in runs if run.italic}
    assert {run.text for run in runs if run.font.superscript} == {"2"}
    assert not any("μ" in run.text or "χ" in run.text for run in runs if run.italic)
    assert "for age = <70+> *" in " ".join(paragraph.text for paragraph in document.paragraphs)
    table = document.tables[0]
    rules = [len(row.cells[0]._tc.xpath(".//w:tcBorders/*")) for row in table.rows]
    assert rules == [2, *[0] * (len(rules) - 2), 1]


def test_a_bayesian_fit_states_its_sampler_and_its_priors():
    rows = ratings.simulate(mu=[1, 2], conditions=["weak", "strong"], trials=300)
    fit = ratings.fit(rows, "mu ~ condition", prior={"sigma": "normal(1, 0.3)"}, chains=2, draws=300, seed=7)
    text = sdtlab.apa(fit)
    assert "There was strong evidence for an effect of condition on μ, BF₁₀ > 1,000." in text
    assert "95% CrI [" in text and "95% CI" not in text
    assert re.search(r"Each of 2 chains kept 300 draws after \d+ iterations of warm-up, with seed 7", text)
    assert f"R-hat was {fit.only.diagnostics['max_rhat']:.3f}" in fit.methods
    assert f"did not reject the model, p = {fit.only.fit['p']:.3f}".replace("0.", ".") in text
    table = re.search(r"The priors are in (Table \d)", text)[1]
    assert re.search(rf"{table}\nPriors\n(.*\n)+σ.* normal\(1, 0.3, 0, inf\)", text)
    assert "normal(1, 0.3, 0, inf)" in [
        text for table in content.Tables(fit, str, []).others[0] for row in table.rows for text in row
    ]


def test_a_test_of_fit_says_where_its_p_comes_from(fit):
    def said(**found):
        return sdtlab.apa(replace(fit, results=[replace(fit.only, fit=found, participants=people)]))

    people = {"1": {}, "2": {}}
    assert "G²(2) = 5.99, p = .0500." in said(g2=5.99, df=2, p=np.exp(-5.99 / 2))
    assert "G²(2) = 5.99, parametric bootstrap p = .200." in said(g2=5.99, df=2, p=0.2)
    assert "Summed over separate fits" in said(g2=5.99, df=2, p=0.2, people_misfit=0)
    checked = said(g2=5.99, p=0.0, people_misfit=0)
    assert "rejected the model, p < .020. Checked one by one at the .05 level, none of the 2" in checked


def test_simple_effects_that_the_model_holds_equal_are_said_to_be():
    rows = cells(ratings.simulate, trials=300)
    fit = ratings.fit(rows, "mu ~ age + delay", method="ml", bootstrap=20, contrast="delay | age")
    assert "no delay:age term, so it cannot show that effect to differ by age" in sdtlab.apa(fit)


def test_many_clear_pairs_still_get_their_direction():
    rows = cells(lineups.simulate, lineups=1500)
    rows["cell"] = rows["age"] + " " + rows["delay"].astype(str)
    text = sdtlab.apa(lineups.compare(rows, by="cell", bootstrap=400))
    assert len(re.findall(r"The partial AUC was significantly lower for old long \(", text)) == 3
    assert "No other pairwise difference in the partial AUC was significant" in text


def test_an_example_is_called_simulated_and_every_reference_is_cited():
    text = sdtlab.apa(lineups.describe(lineups.example("lab"), bootstrap=20))
    assert text.startswith("Results\n\nThese data are simulated.")
    before, _, after = text.partition("\nReferences\n")
    authors = re.findall(r"^(\w+), [A-Z]\.", after, re.MULTILINE)
    assert authors and all(f"({name} et al., " in before for name in authors)


def test_a_comparison_of_two_factors():
    rows = cells(lineups.simulate, lineups=1500)
    text = sdtlab.apa(lineups.compare(rows, by=["age", "delay"], bootstrap=300))
    rates = (rows["response"] == "suspect").groupby([rows["delay"], rows["age"], rows["target"]]).mean()
    dprimes = rates.unstack().apply(stats.norm.ppf).diff(axis=1)["present"].unstack()
    long, short = dprimes.mean(axis=1)[["long", "short"]]
    said = numbers("Averaged over age, d′ was # for long and # for short, a difference of #", text)
    assert said == pytest.approx([long, short, long - short], abs=0.006)
    simple = numbers("simple effect of age on d′ (young − old) was #, 95% CI [#, #], for short, and #", text)
    assert simple[::3] == pytest.approx((dprimes["young"] - dprimes["old"]).tolist(), abs=0.006)


def test_levels_that_hold_commas_or_are_numbers():
    rows = cells(lineups.simulate, lineups=300).replace({"age": {"old": "old, frail"}})
    rows["delay"] = rows["delay"].map({"short": 1, "long": 7})
    text = sdtlab.apa(lineups.compare(rows, by=["age", "delay"], bootstrap=50))
    assert re.search(r"d′ was [\d.]+ for young and [\d.]+ for old, frail, a difference", text)
    assert re.search(r"d′ was [\d.]+ for delay = 7 and [\d.]+ for delay = 1, a difference", text)


def test_lures_that_conditions_share_are_not_counted_twice():
    rows = ratings.simulate(participants=3, mu=[1, 2], trials=20)
    rows["condition"] = rows["condition"].where(rows["stimulus"] == "signal")
    result = ratings.describe(rows, by="condition")
    assert "summarises the responses from 3 participants" in sdtlab.apa(result)
    assert "share their false-alarm rates" in sdtlab.apa(result)
    answer, _, further = repr(result).partition("\n\n")
    assert "area under" in answer and "The noise trials have no condition" in further


def test_a_bound_on_p_is_neither_a_value_nor_a_null_result():
    text = sdtlab.apa(lineups.compare(lineups.example("lab"), by="condition", bootstrap=20))
    assert re.search(
        r"d′\) was lower for sequential \(1.50\) than for simultaneous \(1.88\).*?, p < .096\.", text
    )


def test_a_lineup_fit_and_its_warnings():
    fit = lineups.fit(lineups.example("lab", bins=[60, 80]), by="condition", joint=True)
    warned = replace(fit, results=[replace(fit.only, warnings=["The fit did not converge."])])
    text = sdtlab.apa(warned)
    assert (
        "Holding σ equal across conditions did not significantly worsen the fit, χ²(1) = 1.49, p = .223"
        in text
    )
    assert (
        "Warnings to Resolve or Report\n\nThe fit did not converge.\n\nAssumed: No innocent suspect" in text
    )


@pytest.mark.parametrize(
    ("factors", "sentence"),
    [
        ([0.05, 0.1, 0.03], "There was strong evidence against it, BF₁₀ = 0.050."),
        ([1.5, 2, 1], "The evidence on it was inconclusive, BF₁₀ = 1.50."),
        ([4, 6, 2], "There was moderate evidence for it, BF₁₀ = 4.00 (from 2.00 to 6.00 as the prior's"),
    ],
)
def test_bayes_factors_in_words(factors, sentence):
    assert effects.evidence("it", factors).startswith(sentence)


@pytest.mark.parametrize(
    ("name", "values", "text"),
    [
        ("mu", (0.22, 0.13, 0.32), "0.22, 90% CI [0.13, 0.32]"),
        ("mu", (0.1, -0.003, 0.2), "0.100, 90% CI [−0.003, 0.200]"),  # 0.00 would hide that it holds 0
        ("mu", (0.833, 0.668, 1.004), "0.83, 90% CI [0.67, 1.00]"),
        ("m_ratio", (0.833, 0.668, 1.004), "0.833, 90% CI [0.668, 1.004]"),
        ("auc", (0.8312, 0.8, 0.86), ".831, 90% CI [.800, .860]"),
        ("mu", (3, 1, np.inf), "3.00, 90% CI [1.00, ∞]"),
        ("mu", (3, np.nan, np.nan), "3.00"),
    ],
)
def test_estimates(name, values, text):
    draft = Draft(sdtlab.Result("ratings fit", "", [GroupResult()], {"level": 0.9}), None)
    assert draft.estimate(dict(zip(["estimate", "lower", "upper"], values, strict=True)), name) == text


def test_other_analyses_keep_their_summary_and_their_caution(tmp_path):
    result = lineups.base_rate(lineups.example("police"), method="classic", bootstrap=100)
    text = sdtlab.apa(result, tmp_path / "r.md")
    assert re.search(r"36% \(95% interval \[\d\d%, \d\d%\]\)", text)
    assert result.caution in text
    assert (tmp_path / "r.md").read_text(encoding="utf-8").startswith("## Results")
    with pytest.raises(sdtlab.InputError, match=r"\.docx or \.txt or \.md"):
        sdtlab.apa(result, tmp_path / "r.pdf")


def test_a_summary_is_written_up_under_the_new_labels():
    utility = lineups.utility(lineups.example("lab"), by="condition")
    results = sdtlab.apa(utility, labels={"sequential": "one at a time"}).partition("Data Analysis")[0]
    assert "than one at a time" in " ".join(results.split())
    assert "sequential" not in results


def test_a_label_for_a_numbered_condition_leaves_the_figures_of_a_summary_alone():
    rows = pd.concat([lineups.simulate(lineups=500, seed=delay).assign(delay=delay) for delay in (10, 50)])
    utility = lineups.utility(lineups.read(rows), by="delay")
    text = " ".join(sdtlab.apa(utility, labels={"10": "short", "50": "long"}).split())
    assert "If 50% of suspects are guilty and a false ID is 10 times" in text
