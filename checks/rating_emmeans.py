"""Marginal means, contrasts and tests of terms, beside those of R's emmeans, glm and lme4.

python checks/rating_emmeans.py

It needs Rscript with emmeans and lme4. It fails if an estimate differs by more than a twentieth of its
standard error, an interval's width by more than 15%, or a likelihood ratio by more than 2%.
"""

import io
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
from factorial_study import as_ratings, factorial_counts

from sdtlab import ratings

D = [[1.0, 1.3, 1.1], [1.4, 2.0, 1.5]]
DESIGNS = {
    "balanced": {"people": (20, 20), "trials": (30, 30, 30)},
    "unbalanced": {"people": (12, 32), "trials": (50, 15, 30)},
}
# In R, d′ is the slope on signal. Each line gives the rows of one of our questions, in our order.
SCRIPT = """
suppressMessages({library(emmeans); library(lme4)})
options(contrasts = c("contr.sum", "contr.poly"))
rows <- read.csv(file("stdin"), stringsAsFactors = TRUE)
rows$signal <- as.numeric(rows$stimulus == "signal")
rows$centred <- rows$score - weighted.mean(rows$score, rows$trials)
form <- cbind(yes, trials - yes) ~ signal * (group * time + centred)
mixed <- commandArgs(TRUE)[1] == "mixed"
fitted <- function(form) if (mixed) {
  glmer(update(form, ~ . + (1 + signal | participant)), rows, binomial("probit"),
        control = glmerControl(optimizer = "bobyqa"))
} else glm(form, binomial("probit"), rows)
fit <- fitted(form)
d <- function(specs, at = 0) emtrends(fit, specs, var = "signal", at = list(centred = at))
say <- function(name, answer) {
  table <- as.data.frame(summary(answer))
  cat(sprintf("%s,%.8f,%.8f\\n", name, table[[which(names(table) == "SE") - 1]], table$SE), sep = "")
}
suppressMessages({
say("means", d(~ time))
say("main", contrast(d(~ group), "revpairwise"))
say("main of three", contrast(d(~ time), "revpairwise"))
say("simple", contrast(d(~ group | time), "revpairwise"))
say("interaction", contrast(d(~ group * time), interaction = "revpairwise"))
say("custom", contrast(d(~ time), list(own = c(-0.5, 1, -0.5))))
say("trend", contrast(d(~ time), list(linear = c(-1, 0, 1) / 2, quadratic = c(1, -2, 1) / 2)))
say("slope", contrast(d(~ centred, c(0, 1)), "revpairwise"))
})
columns <- model.matrix(form, rows)
labels <- c("1", attr(terms(form), "term.labels"))[attr(columns, "assign") + 1]
for (term in c("group", "time", "centred", "group:time")) {
  rows$kept <- columns[, labels != paste0("signal:", term)]
  null <- fitted(cbind(yes, trials - yes) ~ 0 + kept)
  cat(sprintf("ratio,%.8f,0\\n", 2 * (logLik(fit) - logLik(null))))
}
"""
CONTRASTS = {
    "main": "group",
    "main of three": "time",
    "simple": "group | time",
    "interaction": "group:time",
    "custom": "time(t1=-1/2, t2=1, t3=-1/2)",
    "trend": "trend(time, t1, t2, t3)",
    "slope": "score",
}


def in_r(counts, kind):
    command = ["Rscript", "-e", SCRIPT, kind]
    output = subprocess.run(command, input=counts.to_csv(), capture_output=True, text=True, check=True).stdout
    return pd.read_csv(io.StringIO(output), names=["question", "estimate", "se"])


def compare(design, kind):
    """Print a row, and say whether the two agree."""
    counts = factorial_counts(np.random.default_rng(1), d=D, slope_sd=0, per_score=0.01, **DESIGNS[design])
    theirs = in_r(counts, kind)
    random = " + (1 | participant)" if kind == "mixed" else ""
    fit = ratings.fit(
        as_ratings(counts if random else counts.drop(columns="participant")),
        [f"{name} ~ group * time + score{random}" for name in ("mu", "b")],
        method="ml",
        bootstrap=20 if random else 4000,
    )
    answers = [
        fit.means("time", parameter="mu"),
        *(fit.contrasts(own, parameter="mu") for own in CONTRASTS.values()),
    ]
    ours = pd.concat(answers, ignore_index=True)
    ratios = theirs[theirs["question"] == "ratio"]["estimate"].to_numpy()
    theirs = theirs[theirs["question"] != "ratio"]
    distance = ((ours["estimate"] - theirs["estimate"]) / theirs["se"]).abs().max()
    width = (ours["upper"] - ours["lower"]) / (2 * 1.96 * theirs["se"])
    # Bartlett's correction is for the terms between people, since nobody has a slope on time.
    people = sum(DESIGNS[design]["people"])
    correction = np.where([True, False, True, False], (people - 3.5) / people if random else 1, 1)
    statistic = fit.table("terms").query("parameter == 'mu'")["statistic"].to_numpy() / correction
    error = np.abs(statistic / ratios - 1).max()
    print(f"| {design}, {kind} | {distance:.4f} | {width.min():.2f} to {width.max():.2f} | {error:.2%} |")
    return distance < 0.05 and np.abs(width - 1).max() < 0.15 and error < 0.02


def main() -> None:
    warnings.simplefilter("ignore")
    print("| Design | Largest difference, in SEs | Width over R's | Likelihood ratios |\n|---|---|---|---|")
    agreed = [compare(design, kind) for kind in ("fixed", "mixed") for design in DESIGNS]
    sys.exit(0 if all(agreed) else "sdtlab and R disagree.")


if __name__ == "__main__":
    main()
