"""How often `lineups base-rate --case` doubts case numbers that each hold two suspects, and sound ones.

    python checks/joined_cases.py FACE_DATA_FILE [SETS]

Cases are made of real witnesses as in `base_rate_cases.py`, and only their responses can reveal the fault.
SETS (default 2) of 600 suspects are drawn for each condition and base rate.
"""

import sys

import numpy as np
import pandas as pd
from base_rate_cases import records

from sdtlab.lineups import read
from sdtlab.lineups.base_rates import prior
from sdtlab.lineups.base_rates.audit import Audit
from sdtlab.lineups.base_rates.estimators import BaseRateOptions
from sdtlab.lineups.base_rates.study import BASE_RATES
from sdtlab.lineups.bins import paper_bins
from sdtlab.lineups.dependence import learned
from sdtlab.lineups.dependence.faces import read_faces

DESIGNS = {"one to three": {1: 300, 2: 150, 3: 150}, "two": {2: 600}, "three": {3: 600}}


def in_pairs(data, size, rng):
    """The same records, with each number given to two suspects."""
    numbers = data.rows["case"].cat.codes.to_numpy()
    joined = rng.permutation(numbers.max() + 1)[numbers] // 2
    return read(data.columns.astype(str).assign(number=joined), size=size, scale=(0, 100), case="number")


def main(path, sets=2):
    rng = np.random.default_rng(0)
    rows = []
    for condition in read_faces(path)[0]:
        options = BaseRateOptions(
            method="calibrated",
            empirical_prior=prior.shipped().without([condition.paper]),
            dependence=learned.shipped().without([condition.paper]),
        )
        for name, design in DESIGNS.items():
            for base_rate in np.repeat(BASE_RATES, int(sets)):
                sound = records(condition, base_rate, design, rng)
                for numbers, data in ("sound", sound), ("joined", in_pairs(sound, condition.size, rng)):
                    audit = Audit.of(data, paper_bins(data), options)
                    bias = audit.main.estimates["base_rate"].estimate - base_rate
                    rows.append(
                        (numbers, name, bias, audit.linked.seems_joined, audit.linked.numbers_are_doubted)
                    )
    table = pd.DataFrame(rows, columns=["numbers", "witnesses", "bias", "too little agreement", "doubted"])
    print(table.groupby(["numbers", "witnesses"]).mean().round(2).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
