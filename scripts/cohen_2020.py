"""Redraw every figure of Cohen et al. (2020) from a corpus of laboratory lineups, and print the findings.

    python scripts/cohen_2020.py CORPUS OUTPUT [--method calibrated] [--jobs 2]

CORPUS is a folder of files in sdtlab's layout, with the columns study, condition, procedure and fair.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any

import sdtlab
from sdtlab import Result, lineups
from sdtlab.errors import SdtlabError
from sdtlab.plots.drawing import StyledFigure
from sdtlab.plots.style import styled

# The paper took simultaneous lineups of six or more. akan2021_e2 has 60 lineups a person, unlike the rest.
LIKE_THE_PAPER = {"keep": ["procedure=simultaneous"], "drop": ["lineup_size=2|3|4", "study=akan2021_e2"]}
# These stand in for the paper's studies of biased lineups (Fig. 7) and of a distracting weapon (Fig. 8).
BIASED, WEAK_MEMORY = "study=colloff2016|colloff2021_fillers_e2", "study=nyman_distance"


class Paper:
    """Draws figures into a folder, and keeps each analysis beside them."""

    def __init__(self, corpus: Path, output: Path, sets: int, **options: Any) -> None:
        self.corpus, self.output, self.sets, self.options = corpus, output, sets, options

    def validate(self, name: str, *keep: str, by: list[str] | None = None) -> Result:
        data = lineups.read(self.corpus, **LIKE_THE_PAPER | {"keep": [*LIKE_THE_PAPER["keep"], *keep]})
        return self._kept(name, lineups.validate(data, by=by, sets=self.sets, **self.options))

    def recover(self, name: str, **truth: Any) -> Result:
        return self._kept(name, lineups.recover(**truth, **self.options))

    def draw(self, result: Result, **figures: str) -> None:
        for chart, name in figures.items():
            sdtlab.plot(result, chart, path=self.output / f"{name}.png")

    def draw_checks(self, result: Result, name: str) -> None:
        """The paper sets these four side by side."""
        figure = StyledFigure(figsize=(7.6, 6), layout="constrained")
        with styled():
            axes = figure.subplots(2, 2).flat
        for chart, ax in zip(("estimates", "profile", "responses", "bootstrap"), axes, strict=True):
            sdtlab.plot(result, chart, ax)
        figure.savefig(self.output / f"{name}.png")

    def _kept(self, name: str, result: Result) -> Result:
        result.save(self.output / f"{name}.json")
        (self.output / f"{name}.txt").write_text(f"{result!r}\n", encoding="utf-8")
        print(f"\n{name}", *(result.overview or result.results[0].summary), sep="\n  ", flush=True)
        if result.warnings:
            print(f"  Warnings, listed in {name}.txt: {len(result.warnings)}")
        return result


def draw_introduction(paper: Paper) -> None:
    witnesses = {"strong": (0.46, 0.03), "weak": (0.31, 0.07)}
    curves = {memory: lineups.ppg(hit_rate=h, false_id_rate=f) for memory, (h, f) in witnesses.items()}
    groups = [replace(result.only, group={"memory": memory}) for memory, result in curves.items()]
    paper.draw(replace(curves["strong"], results=groups), curve="fig01-ppg-curve")


def draw_experiments(paper: Paper) -> None:
    pooled = paper.validate("pooled")
    paper.draw_checks(pooled, "fig03-pooled")
    paper.draw(pooled, calibration="fig04-pooled-calibration", ppg="fig05-pooled-ppg")
    paper.draw(paper.validate("experiments", by=["study"]), estimates="fig06-experiments")
    paper.draw(paper.validate("biased", BIASED, by=["study", "condition"]), estimates="fig07-biased")
    paper.draw(paper.validate("distance", WEAK_MEMORY, by=["condition"]), estimates="fig08-distance")
    conditions = paper.validate("conditions", by=["study", "condition"])
    paper.draw(conditions, patterns="fig09-patterns", sizes="effective-size")
    designated = paper.validate("designated", "designated_innocent=yes", by=["study", "condition"])
    paper.draw(designated, patterns="designated-patterns")
    fair = paper.validate("best-practice", "fair=yes")
    paper.draw_checks(fair, "fig10-best-practice")
    paper.draw(fair, calibration="fig11-best-practice-calibration", ppg="fig12-best-practice-ppg")


def draw_simulations(paper: Paper) -> None:
    figures = {"model": "fig02-model", "parameters": "fig13-recovery", "contrast": "fig14-contrast"}
    paper.draw(paper.recover("recovery"), **figures, ppg="fig15-recovery-ppg")
    paper.draw(paper.recover("sigma-1.5", sigma=1.5), parameters="sigma-1.5", ppg="sigma-1.5-ppg")
    paper.draw(paper.recover("binomial", guilt="binomial"), parameters="binomial")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder of laboratory data")
    parser.add_argument("output", type=Path, help="the folder for the figures and results")
    parser.add_argument("--method", default="classic", help="classic, as in the paper, or calibrated")
    parser.add_argument("--sets", type=int, default=1000, help="sets resampled at each base rate")
    parser.add_argument("--jobs", type=int, default=1, help="how many cores to use")
    paper = Paper(**vars(parser.parse_args()))
    try:
        paper.output.mkdir(parents=True, exist_ok=True)
        for draw in (draw_introduction, draw_experiments, draw_simulations):
            draw(paper)
    except (SdtlabError, OSError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
