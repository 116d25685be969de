"""What the parameters of a lineup fit mean, and the responses that they predict."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.inference.family import Quantities, check_unchanged
from sdtlab.inference.fit.result import Fit
from sdtlab.inference.priors import undo_link
from sdtlab.lineups.counts import PRESENT
from sdtlab.lineups.data import TARGETS
from sdtlab.lineups.models.building import LineupModel
from sdtlab.lineups.models.family import kernel_rows, located
from sdtlab.lineups.models.layout import spacing
from sdtlab.lineups.models.parameters import LEAST_OWN_VARIANCE, qualified
from sdtlab.lineups.rules import rows as row
from sdtlab.lineups.rules.catalogue import find_rule
from sdtlab.lineups.rules.probabilities import response_probabilities
from sdtlab.lineups.rules.records import INNOCENT, NO_SLOT
from sdtlab.lineups.rules.rule import Rule
from sdtlab.numerics.compiler import Floats
from sdtlab.tables.labels import cell_text, key

_ROW_OF = {
    "mu": row.MU,
    "sigma": row.SIGMA,
    "own_sigma": row.SIGMA,
    "innocent_mu": row.INNOCENT_MU,
    "innocent_sigma": row.INNOCENT_SIGMA,
    "own_innocent_sigma": row.INNOCENT_SIGMA,
    "shared_sd": row.SHARED_SD,
    "c1": row.C1,
}
_UNSHARED = ("own_sigma", "own_innocent_sigma")


@dataclass(frozen=True)
class LineupReadout:
    """``links`` names the rows of eta. Any ``criteria`` named here follow from c1, a and the shapes.

    ``levels`` gives the least confidence above each criterion for a pick. ``lineups`` lists the kinds that
    were run, as ``kinds_of_lineup`` gives them.
    """

    rule: str
    links: Mapping[str, str]
    criteria: Sequence[str]
    levels: Mapping[str, str]
    lineups: Sequence[Mapping[str, Any]] = ()
    fingerprint: Sequence[float] = ()

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Self:
        return cls(**settings)

    @classmethod
    def of_model(cls, built: LineupModel, links: Mapping[str, str], criteria: Sequence[str] = ()) -> Self:
        labels = next(iter(built.conditions.values())).labels
        levels = {f"c{k + 1}": labels[level] for k, level in enumerate(built.scales[0].picks)}
        return cls(built.rule.name, links, criteria, levels, (), built.rule.fingerprint)

    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def affine(self) -> Floats:
        """Each gap is a·(γ_{k+1} - γ_k)·exp(δ_k) (Selker et al. 2019), and the δ sum to zero."""
        gaps = len(self.criteria) - 1
        names = list(self.links)
        affine = np.zeros((row.GAPS + gaps, len(names) + 1))
        for column, name in enumerate(names):
            if name in _ROW_OF:
                affine[_ROW_OF[name], column] = 1
        if gaps:
            affine[row.GAPS :, names.index("a")] = 1
            affine[row.GAPS :, -1] = np.log(np.diff(spacing(len(self.criteria))))
        if "delta1" in names:
            orthonormal = np.linalg.qr(np.triu(np.ones((gaps, gaps)))[:, ::-1]).Q
            affine[row.GAPS :, names.index("delta1") : -1] = orthonormal[:, 1:]
        return affine

    def quantities(self, eta: Floats, items: Floats | None = None) -> Quantities:
        """Each parameter on its own scale, and the criteria. They are those of a typical item."""
        quantities = {
            name: undo_link(link, own) for (name, link), own in zip(self.links.items(), eta, strict=True)
        }
        if not self.criteria:
            return quantities
        for name in _UNSHARED:
            if name in quantities:
                shared = quantities["shared_sd"] ** 2
                quantities[name.removeprefix("own_")] = np.sqrt(shared + (1 - shared) * quantities[name] ** 2)
        criteria = located(kernel_rows(self.affine, eta), self.criteria, self.links["c1"] == "log")
        if "a" in quantities:
            quantities["b"] = np.mean(list(criteria.values()), axis=0)
        return {
            name: own
            for name, own in quantities.items()
            if name != "c1" and not re.fullmatch(r"delta\d+", name)
        } | criteria

    def responses(
        self, quantities: Mapping[str, Floats], row: Mapping[str, Any]
    ) -> tuple[pd.DataFrame, Floats]:
        """The chance of each pick with at least each confidence, and of a rejection, in the row's lineups."""
        rule = find_rule(self.rule)
        check_unchanged(f"The {self.rule} rule", self.fingerprint, rule.fingerprint)
        if not rule.uses_confidence:
            raise InputError(f'The responses that the {self.rule} rule expects are in the table "responses".')
        chances: dict[tuple[int, str, str, str], Floats] = {}
        for kind in self._kinds(row):
            size = len(kind["positions"])
            if "rule" in kind:
                rule = find_rule(kind["rule"])
                check_unchanged(f"The {rule.name} rule", kind["fingerprint"], rule.fingerprint)
            criteria = {
                label: quantities.get(qualified(name, size=size), quantities.get(name))
                for name, label in self.levels.items()
            }
            used = {
                label: own
                for place, (label, own) in enumerate(criteria.items())
                if own is not None and not (place and np.isnan(own).all())
            }
            at = (rule, quantities, kind["positions"], np.array(list(used.values())))
            shares = {
                "" if kind["target"] == "present" else "innocent_": kind["unlike"],
                None: 1 - kind["unlike"],
            }
            picks = np.sum([share * self._picks(who, *at) for who, share in shares.items() if share], axis=0)
            for response, by_level in zip(("suspect", "filler")[:size], picks, strict=False):
                chances |= {
                    (size, kind["target"], response, label): p
                    for label, p in zip(used, by_level, strict=True)
                }
            chances[size, kind["target"], "reject", "any"] = 1 - picks[:, 0].sum(axis=0)
        keys = pd.DataFrame(list(chances), columns=["size", "target", "response", "least_confidence"])
        return keys, np.array(list(chances.values()))

    def _kinds(self, row: Mapping[str, Any]) -> list[Mapping[str, Any]]:
        """Those that were run at the row's values of the predictors that go with the kind of lineup."""
        kinds = [
            kind
            for kind in self.lineups
            if all(key(label) == key(cell_text(row[name])) for name, label in kind["where"].items())
        ]
        if not kinds:
            where = " and ".join(f"{name} is {cell_text(row[name])}" for name in self.lineups[0]["where"])
            raise InputError(
                f"No lineups were run where {where}, so their size and their suspects are unknown. Predict "
                "the responses at values that the data have."
            )
        return kinds

    def _picks(
        self,
        who: str | None,
        rule: Rule,
        quantities: Mapping[str, Floats],
        positions: Sequence[float],
        criteria: Floats,
    ) -> Floats:
        """Of the suspect and of a filler, above each criterion, by draw. NaN where a parameter is.

        ``who`` begins the names of the suspect's parameters, or is None for a suspect like a filler.
        """
        mu = quantities.get(f"{who}mu", 0.0)
        sigma = quantities.get(f"{who}sigma", 1.0)
        shared_sd = quantities.get("shared_sd", 0.0) if rule.shares_variance and len(positions) > 1 else 0.0
        own = {name: quantities[name] for name in rule.usual}
        is_known = np.isfinite(sum([mu, sigma, shared_sd, *own.values(), *criteria]))

        def known(values: Any) -> Floats:
            return np.broadcast_to(values, is_known.shape)[is_known]

        responses = response_probabilities(
            rule.name,
            len(positions),
            np.maximum.accumulate(criteria).T[is_known],
            mu=known(mu),
            sigma=known(np.maximum(sigma, np.sqrt(shared_sd**2 + LEAST_OWN_VARIANCE))),
            shared_sd=known(shared_sd),
            positions=positions,
            own={name: known(values) for name, values in own.items()},
        )
        picks = np.full((2, *criteria.shape), np.nan)
        from_the_surest = np.cumsum(np.array(responses[:2])[..., ::-1], axis=-1)
        picks[..., is_known] = from_the_surest[..., ::-1].transpose(0, 2, 1)
        return picks


def kinds_of_lineup(
    built: LineupModel, tallies: Mapping[tuple[tuple[tuple[str, str], ...], int], float]
) -> list[dict[str, Any]]:
    """The lineups of each size and target, from those at some predictors' levels in each table.

    Each kind has the suspect's share of each position, and the share of suspects who are ``unlike`` a filler.
    A kind says ``where`` it was run only if the kinds differ from place to place, and names its
    ``rule`` only if the rules do.
    """

    def pooled(is_placed: bool) -> dict[tuple[Any, int, int], Floats]:
        sums: dict[tuple[Any, int, int], Any] = {}
        for (where, table), trials in tallies.items():
            lineup, target = built.model.constants[table], built.blocks[table].target
            slots = (lineup[name][INNOCENT] for name in ("mu_slot", "sigma_slot", "unshared_variance_slot"))
            is_unlike = target == PRESENT or max(slots) != NO_SLOT
            place = (where if is_placed else (), int(lineup["members"]), target)
            sums[place] = sums.get(place, 0) + trials * np.append(lineup["positions"][: place[1]], is_unlike)
        return {place: own / own[:-1].sum() for place, own in sums.items()}

    placed = pooled(True)
    overall = pooled(False)
    sizes = {(where, size) for where, size, _ in placed}
    has_every_size = len(sizes) == len({where for where, _ in sizes}) * len({size for _, size in sizes})
    rules = {where: built.rules[built.blocks[table].condition] for where, table in tallies}
    are_alike = (
        has_every_size
        and not built.is_mixed
        and all(np.abs(own - overall[(), *place[1:]]).max() < 1e-9 for place, own in placed.items())
    )
    return [
        {
            "where": dict(where),
            "target": TARGETS[target],
            "positions": own[:-1].tolist(),
            "unlike": round(own[-1], 12),
            **(
                {"rule": rules[where].name, "fingerprint": rules[where].fingerprint} if built.is_mixed else {}
            ),
        }
        for (where, _, target), own in sorted((overall if are_alike else placed).items())
    ]


class LineupFit(Fit):
    readout = LineupReadout.of
