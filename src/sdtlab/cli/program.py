"""The program: its groups of commands, and how it ends.

A command is built only when it is asked for, so ``sdtlab --help`` imports nothing heavy.
"""

import atexit
import gc
import importlib
import io
import logging
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from sdtlab import spelling
from sdtlab.cli.console import abandon, show, tell
from sdtlab.cli.help_page import GroupedHelp
from sdtlab.cli.summaries import COMMANDS, GROUPS, TOOLS
from sdtlab.errors import InputError, SdtlabError, SdtlabWarning
from sdtlab.files import NO_ROOM, cannot_write
from sdtlab.version import __version__

SETTINGS: dict[str, Any] = {
    "add_completion": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 100},
}


class LazyGroup(TyperGroup):
    """A group that lists its commands from their first lines of help, and builds only the one that runs."""

    def summaries(self) -> dict[str, str]:
        raise NotImplementedError

    def build(self, name: str) -> Any:
        raise NotImplementedError

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for name, summary in self.summaries().items():
            chosen = args[:1] == [name]
            self.commands[name] = self.build(name) if chosen else TyperCommand(name, short_help=summary)
        return super().parse_args(ctx, args)


class Program(LazyGroup):
    def summaries(self) -> dict[str, str]:
        return GROUPS | TOOLS

    def build(self, name: str) -> Any:
        if name in TOOLS:
            return _command(name, importlib.import_module(f"sdtlab.cli.{name}").command, TOOLS[name])
        return CommandFamily(name=name, help=GROUPS[name], no_args_is_help=True, rich_markup_mode=None)


class CommandFamily(LazyGroup):
    def summaries(self) -> dict[str, str]:
        return COMMANDS[str(self.name)]

    def build(self, name: str) -> Any:
        from sdtlab.cli.analysis import Analysis

        return _command(name, Analysis(str(self.name), name).callback(), self.summaries()[name])


class OneValueEach(GroupedHelp):
    """A command that refuses a second value of an option, where the first would be dropped."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        in_order: list[Any] = self.make_parser(ctx).parse_args(args=list(args))[2]
        for option in in_order:
            takes_value = option.metavar is not None
            if takes_value and not option.multiple and in_order.count(option) > 1:
                hint = "; a test can list several values, as in COL=a|b" if "TEST" in option.metavar else ""
                raise InputError(
                    f"{max(option.opts, key=len)} is given more than once, but takes one value. "
                    f"Give it once{hint}.",
                    option.name,
                )
        return super().parse_args(ctx, args)


def _command(name: str, callback: Callable[..., None], help_text: str) -> Any:
    single = typer.Typer(rich_markup_mode=None, **SETTINGS)
    single.command(name, cls=OneValueEach, help=help_text)(callback)
    return typer.main.get_command(single)


app = typer.Typer(cls=Program, no_args_is_help=True, rich_markup_mode=None, **SETTINGS)


@app.callback(invoke_without_command=True)
def _start(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    """Signal detection analysis of eyewitness lineups and confidence ratings.

    Try: sdtlab lineups base-rate --example police
    """
    if version:
        show(f"sdtlab {__version__}\n")
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. It ends with SystemExit: 2 for bad input, 130 after Ctrl-C."""
    # What the imports make lives to the end, and sweeping it would take a fifth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            # A file or a pipe gets UTF-8 whatever the code page. A terminal gets what it can show.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # its notes on caches concern no user
    with spelling.flags(), warnings.catch_warnings():
        warnings.simplefilter("ignore", SdtlabWarning)  # the commands and the app show them from the result
        try:
            typer.main.get_command(app)(arguments, prog_name="sdtlab")
        except SdtlabError as error:
            _fail(str(error))
        except MemoryError:
            _fail(
                "This computer ran out of memory. Ask for fewer resamples, sets or draws, or use fewer rows."
            )
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            abandon(sys.stdout)  # typer prints the help itself
            _fail(str(cannot_write(error.filename or "the output", error)))


def _fail(message: str) -> NoReturn:
    tell(f"Error: {message}")
    sys.exit(2)
