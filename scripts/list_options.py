"""Write src/sdtlab/declared_words.json from the options that the calls declare.

    python scripts/list_options.py

Messages are respelt below every analysis, and importing them all to show one warning would take seconds.
"""

import json
from typing import Any

from sdtlab import spelling
from sdtlab.cli.analysis import Analysis
from sdtlab.cli.summaries import COMMANDS
from sdtlab.options.kinds import PAIRS, SWITCH


def declared_words() -> dict[str, Any]:
    """Each flag's choices, the switches, and the flags that take a dict."""
    analyses = [Analysis(family, name) for family in COMMANDS for name in COMMANDS[family]]
    options = [option for own in analyses for option in (own.own | own.reading).values()]
    flags = [(option.name.replace("_", "-"), option) for option in options]
    choices: dict[str, set[str]] = {}
    for flag, option in flags:
        choices.setdefault(flag, set()).update(option.choices)
    return {
        "choices": {flag: sorted(own) for flag, own in sorted(choices.items()) if own},
        "switches": sorted({flag for flag, option in flags if option.kind is SWITCH}),
        "by_name": sorted({flag for flag, option in flags if option.kind is PAIRS}),
    }


if __name__ == "__main__":
    spelling.DECLARED.write_text(json.dumps(declared_words(), indent=1) + "\n", encoding="utf-8")
