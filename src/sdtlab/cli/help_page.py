"""A command's help: what it does, an example that runs, and its options in groups."""

from typing import Any

from typer.core import TyperCommand

from sdtlab.cli.summaries import EXAMPLES

# The groups, in the order of the page. An option that is not named here belongs to the group that its
# command gives it.
ANALYSIS = "The analysis"
QUESTIONS = "Questions of a fit"
READING = "What the columns mean"
OUTPUT = "Output"
_GROUPS = {
    "The data": "files file saved example options",
    ANALYSIS: "",
    QUESTIONS: "means contrast equivalence individuals",
    "Intervals and computing": "level bootstrap resample chains draws sets seed jobs scheduler",
    READING: "",
    "Choosing rows and making columns": "keep drop missing stack split define",
    "The file's format": "sheet encoding delimiter decimal header_row dates",
    OUTPUT: "",
    "Figures": "plot figure label plot_color plot_size plot_order plot_factor plot_parameter",
    "The head of the report": "title author date case_reference",
    "Other options": "",
}
_GROUP_OF = {name: group for group, names in _GROUPS.items() for name in names.split()}


class GroupedHelp(TyperCommand):
    """A command whose help leads with an example."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Example"):
            for line in EXAMPLES[ctx.command_path.partition(" ")[2]].splitlines():
                formatter.write(f"  sdtlab {line}\n")
        entries: dict[str, list[tuple[str, str]]] = {group: [] for group in _GROUPS}
        parameter: Any
        for parameter in self.get_params(ctx):
            group = _GROUP_OF.get(parameter.name) or parameter.rich_help_panel or "Other options"
            if parameter.name == "measure" and any(own.name == "means" for own in self.params):
                group = QUESTIONS
            entries.setdefault(group, []).append((_as_typed(parameter), parameter.help or ""))
        for group, listed in entries.items():
            if listed:
                with formatter.section(group):
                    formatter.write_dl(listed, col_max=26)


def _as_typed(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar)
    spellings = [*sorted(parameter.opts, key=len), *parameter.secondary_opts]
    return " ".join(filter(None, [", ".join(spellings), parameter.metavar]))
