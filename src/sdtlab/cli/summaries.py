"""What each command does. Help lists these without importing any analysis, so that it comes at once."""

_READ = "Show how every value of a file will be counted, without analysing it."

GROUPS = {
    "lineups": "Eyewitness lineups: base rates, the probability of guilt, measures and model fits.",
    "ratings": "Confidence ratings: measures, threshold models and their comparison.",
}
COMMANDS = {
    "lineups": {
        "base-rate": "Estimate how many suspects are guilty, and what each response says about guilt, from "
        "police records.",
        "calibrate": "Learn a prior for the base rate from laboratory experiments, and measure its error on "
        "papers left out.",
        "case": "Weigh one case: the likelihood ratio of all its witnesses' responses, taken together.",
        "compare": "Test whether conditions differ from each other, or from chance.",
        "describe": "Rates, d′, ROCs, accuracy by confidence, calibration and information, with intervals.",
        "fairness": "Suspect bias, functional size and effective size, from mock witnesses' picks.",
        "fit": "Fit a decision rule to lineups whose guilt is known, test its parameters, or rank the rules.",
        "power": "Power against sample size, and the size needed, from pilot data or from parameters.",
        "ppg": "Weigh an identification: the probability of guilt at any base rate, from two rates or "
        "laboratory data.",
        "read": _READ,
        "recover": "Simulate lineups from known parameters, and see how well the base-rate estimator "
        "recovers them.",
        "simulate": "Simulate witnesses under a decision rule, and write their decisions as CSV.",
        "utility": "Which procedure is worth more, by the base rate and the cost of each error, and where "
        "they break even.",
        "validate": "Test the base-rate estimator on lineups whose guilt is known, resampled at chosen base "
        "rates.",
    },
    "ratings": {
        "compare": "Compare rating models by Bayes factors and cross-validation, or by AIC and BIC.",
        "describe": "Rates, d′, c, d_a, ROC and AUC for each person, and who is at chance or has the keys "
        "reversed.",
        "fit": "Fit a signal detection model to one observer or, hierarchically, to a group.",
        "power": "Power by people, trials and effect, from a pilot fit or from parameters.",
        "read": _READ,
        "recover": "Check that a fit finds known parameters: of simulated people, or of those fitted to a "
        "file.",
        "simulate": "Simulate a rating experiment. A parameter with several values, as in --b 0.3,0.9, "
        "makes conditions.",
    },
}
TOOLS = {
    "report": "Make a report, a figure or a table from a saved result.",
    "app": "Open sdtlab in your browser. Nothing leaves this computer.",
}
# What each command's help leads with. Every line follows "sdtlab", and runs in an empty folder.
EXAMPLES = {
    "lineups base-rate": "lineups base-rate --example police",
    "lineups calibrate": "lineups simulate --mu 1.5 --seed 1 -o a.csv\n"
    "lineups simulate --mu 2 --seed 2 -o b.csv\n"
    "lineups simulate --mu 2.5 --seed 3 -o c.csv\n"
    "lineups calibrate a.csv b.csv c.csv --study file --save prior.json",
    "lineups case": "lineups case --size 6 --witness suspect:high --witness reject",
    "lineups compare": "lineups compare --example lab --by condition",
    "lineups describe": "lineups describe --example lab --by condition",
    "lineups fairness": "lineups fairness --counts 12,5,3,4,0,6 --suspect 1",
    "lineups fit": "lineups fit --example lab --by condition --bins 60,80",
    "lineups power": "lineups power --example lab --by condition --measure dprime --sets 100",
    "lineups ppg": "lineups ppg --hit-rate 0.46 --false-id-rate 0.03 --base-rate 0.35",
    "lineups read": "lineups read --example lab",
    "lineups recover": "lineups recover --lineups 500 --sets 20",
    "lineups simulate": "lineups simulate --mu 2 --lineups 500 -o simulated.csv",
    "lineups utility": "lineups utility --example lab --by condition --cost-ratio 5",
    "lineups validate": "lineups validate --example lab --base-rates 0.2,0.5,0.8 --sets 10",
    "ratings compare": "ratings compare --example observer --method ml --candidate equal-variance",
    "ratings describe": "ratings describe --example memory --by condition",
    "ratings fit": "ratings fit --example observer",
    "ratings power": "ratings power --points 2 --difference 0.3 --trials 40 --n 20,40 --sets 100",
    "ratings read": "ratings read --example memory",
    "ratings recover": "ratings recover --participants 8 --sets 1",
    "ratings simulate": "ratings simulate --participants 20 --mu 1,1.5 -o simulated.csv",
    "report": "lineups ppg --hit-rate 0.46 --false-id-rate 0.03 --save saved.json\n"
    'report saved.json -o report.html --title "The weight of an identification"',
    "app": "app",
}
