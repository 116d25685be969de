"""The power that `lineups power` states, beside that of running `lineups compare` on each simulated study.

    python checks/lineup_power.py [STUDIES]

The studies are simulated witness by witness, apart from the planner. The two should agree within three
standard errors of simulation.
"""

import sys
import warnings

import numpy as np
import pandas as pd

from sdtlab import lineups

RESAMPLES = 500
SETS = 4000
RULE = {"size": 6, "criteria": [1.5, 2, 2.5]}
STATED = {
    "Rates, designated innocent suspect": {"hit_rate": [0.6, 0.45], "false_id_rate": [0.04, 0.12], "n": 160},
    "Rates, lineups against showups": {
        "hit_rate": [0.55, 0.6], "false_id_rate": [0.07, 0.2], "size": [6, 1], "n": 200,
    },
    "Partial AUC, lineups against showups": {
        **RULE, "size": [6, 1], "mu": [1.9, 1.5], "criteria_shift": [0, -0.6], "n": 600,
    },
    "Partial AUC, three conditions": {**RULE, "mu": [2, 1.8, 1.6], "n": 300},
    "Partial AUC, 2 by 2 interaction": {**RULE, "design": "2x2", "mu": [2, 1.5, 1.6, 1.6], "n": 300},
    "d′ from rates, 2 by 2 main effect": {
        "design": "2x2", "hit_rate": [0.6, 0.5, 0.5, 0.4], "false_id_rate": [0.06, 0.06, 0.08, 0.08],
        "n": 300, "term": "a",
    },
}  # fmt: skip


def stated_study(options, rng):
    """Every witness's response, under columns a and b."""
    number = len(options.get("mu") or options["hit_rate"])
    parts = []
    for k in range(number):
        own = {name: np.resize(values, number)[k].item() for name, values in options.items()}
        size = own.get("size", 1)
        if "mu" in own:
            criteria = np.add(options["criteria"], own.get("criteria_shift", 0))
            seed = int(rng.integers(2**31))
            rows = lineups.simulate(lineups=own["n"], size=size, mu=own["mu"], criteria=criteria, seed=seed)
        else:
            target = np.repeat(["present", "absent"], own["n"] // 2)
            picks = rng.random(own["n"]) < np.where(
                target == "present", own["hit_rate"], own["false_id_rate"] * size
            )
            rows = pd.DataFrame({"target": target, "response": np.where(picks, "suspect", "reject")})
        if size > 1:  # no innocent suspect is designated
            rows.loc[(rows["target"] == "absent") & (rows["response"] == "suspect"), "response"] = "filler"
        a, b = divmod(k, 2) if "design" in options else (k, 0)
        parts.append(rows.assign(a=a, b=b, lineup_size=size, designated_innocent="no" if size > 1 else "yes"))
    return pd.concat(parts, ignore_index=True)


def mixed_pilot(rng):
    """Two groups of 40 people who differ in memory, each person with 24 lineups at both levels of b."""
    return pd.concat(
        lineups.simulate(lineups=24, mu=own - 0.45 * a * b, seed=int(rng.integers(2**31))).assign(
            participant=100 * a + person, a=a, b=b
        )
        for a in (0, 1)
        for person, own in enumerate(rng.normal(1.8, 0.5, 40))
        for b in (0, 1)
    )


def recruited_study(people, size, rng):
    """As many people again from each group of the pilot, with replacement."""
    drawn = [people[100 * a + person] for a in (0, 1) for person in rng.integers(40, size=size)]
    rows = pd.concat(drawn, ignore_index=True)
    return rows.assign(participant=np.repeat(np.arange(len(drawn)), len(drawn[0])))


def is_found(study, settings):
    result = lineups.compare(study, by=["a", "b"], bootstrap=RESAMPLES)
    if settings["term"] is None:
        rows = result.table("differences").query("measure == @settings['measure']")
    else:
        term = settings["term"].replace("condition", "a")
        rows = result.table("terms").set_index(["term", "parameter"]).reindex([(term, settings["measure"])])
    return (rows["p"] <= 0.05).any()


def agrees(name, plan, studies):
    stated = plan.table("power")["power"].item()
    found = [is_found(study, plan.settings) for study in studies]
    error = np.sqrt(stated * (1 - stated) * (1 / len(found) + 1 / SETS))
    print(f"{name:<42} stated {stated:.1%}  compare {np.mean(found):.1%}  SE {error:.1%}", flush=True)
    return abs(np.mean(found) - stated) < 3 * error


def main(studies=300):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    checks = [
        agrees(
            name, lineups.power(**options, sets=SETS), (stated_study(options, rng) for _ in range(studies))
        )
        for name, options in STATED.items()
    ]
    pilot = mixed_pilot(rng)
    people = dict(list(pilot.groupby("participant")))
    plan = lineups.power(pilot, by=["a", "b"], n=25, sets=SETS)
    recruited = (recruited_study(people, 25, rng) for _ in range(studies))
    checks.append(agrees("Partial AUC, interaction in a mixed pilot", plan, recruited))
    return int(not all(checks))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
