"""What only a real process shows: start-up, locked-down machines, a shared cache and Ctrl-C."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import sdtlab

SOURCE = Path(sdtlab.__file__).parent
COMPILED = "from sdtlab.numerics.normal import cdf; print(f'{cdf([1.0])[0]:.6f}')"
# A test run that was started in the background passes on an ignored SIGINT.
HEED_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and signals")


def start(*arguments, before=(), **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MPL"))}
    environment |= {"PYTHONPATH": str(SOURCE.parent)} | {name: str(v) for name, v in variables.items()}
    command = [*before, sys.executable, *map(str, arguments)]
    return subprocess.Popen(
        command, env=environment, stdout=-1, stderr=-1, encoding="utf-8", errors="replace"
    )


@pytest.mark.parametrize("words", [[], ["lineups"], ["ratings"]])
def test_help_imports_nothing_heavy(words):
    out, imports = start("-X", "importtime", "-m", "sdtlab", *words, "--help").communicate()
    assert "Commands:" in out
    assert not [name for name in ("numpy", "pandas", "numba", "rich") if f" {name}\n" in imports]


def test_four_processes_share_a_cold_cache(tmp_path):
    racing = [start("-c", COMPILED, SDTLAB_CACHE=tmp_path) for _ in range(4)]
    outputs = [process.communicate() for process in racing]
    assert [out for out, _ in outputs] == ["0.841345\n"] * 4
    assert any("Compiling" in err for _, err in outputs)
    assert start("-c", COMPILED, SDTLAB_CACHE=tmp_path).communicate() == ("0.841345\n", "")


@posix_only
def test_a_damaged_or_full_cache_heals_itself(tmp_path):
    def compiles(script=COMPILED):
        out, err = start("-B", "-c", script, SDTLAB_CACHE=tmp_path).communicate()
        assert out == "0.841345\n", err
        return err

    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
    assert "every run" in compiles(f"{no_room}; {COMPILED}")
    assert "Compiling" in compiles()
    (stored,) = [path for path in tmp_path.rglob("*") if path.is_file()]
    whole = stored.read_bytes()
    for damaged in b"", whole[:500] + bytes(500) + whole[1000:]:
        stored.write_bytes(damaged)
        stored.chmod(0o400)
        assert "Compiling" in compiles()
    assert compiles() == ""


@pytest.mark.parametrize("statement", ["from sdtlab.middle import twice", "from sdtlab import middle"])
def test_editing_a_callee_in_another_file_compiles_again(tmp_path, statement):
    package = tmp_path / "sdtlab"
    shutil.copytree(SOURCE, package)
    head = "from sdtlab.numerics.compiler import compiled, entry, types\n"
    callee = "twice" if "twice" in statement else "middle.twice"
    (package / "top.py").write_text(
        f"{head}{statement}\n@entry(types.int64())\ndef answer(): return {callee}()"
    )
    (package / "middle.py").write_text(
        f"{head}from sdtlab.bottom import once\n@compiled\ndef twice(): return 2 * once()"
    )
    for value in 1, 21:
        (package / "bottom.py").write_text(f"{head}@compiled\ndef once(): return {value}")
        script = "from sdtlab.top import answer; print(answer())"
        out, err = start("-c", script, PYTHONPATH=tmp_path, SDTLAB_CACHE=tmp_path / "cache").communicate()
        assert out == f"{2 * value}\n", err
    assert len(list((tmp_path / "cache").glob("*/*"))) == 2


@posix_only
def test_read_only_install_and_home(tmp_path):
    locked = tmp_path / "locked"
    shutil.copytree(SOURCE, locked / "sdtlab", ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run(["chmod", "-R", "a-w", locked], check=True)
    before = sorted(locked.rglob("*"))
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []  # root ignores modes
    script = f"{COMPILED}; from sdtlab.cli import main; main()"
    command = ["lineups", "ppg", "--hit-rate", 0.46, "--false-id-rate", 0.03, "--report", tmp_path / "r.html"]
    process = start("-c", script, *command, before=as_user, HOME=locked, PYTHONPATH=locked, SDTLAB_CACHE="")
    out, err = process.communicate()
    after = sorted(locked.rglob("*"))
    subprocess.run(["chmod", "-R", "u+w", locked], check=True)
    assert (process.returncode, out[:8], after) == (0, "0.841345", before), err
    _, notice, written = err.splitlines()
    assert "SDTLAB_CACHE" in notice
    assert written.startswith("Wrote")
    assert "<img" in (tmp_path / "r.html").read_text()


@posix_only
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_long_work_quietly_and_writes_nothing(tmp_path, jobs):
    script = f"{HEED_CTRL_C}; from sdtlab.cli import console, main; console.LOG_SECONDS = 0; main()"
    command = ["lineups", "fit", "--example", "lab", "--bootstrap", 1_000_000, "--jobs", jobs]
    with start("-c", script, *command, "--save", tmp_path / "r.json") as process:
        try:
            assert any("s left" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=20)
        finally:
            process.kill()
    assert (process.returncode, out, list(tmp_path.iterdir())) == (130, "", [])
    assert "Traceback" not in err


def test_ctrl_c_is_not_lost_inside_the_compiler(tmp_path):
    script = f"""{HEED_CTRL_C}
import time
from llvmlite.binding import ExecutionEngine
from sdtlab.cli.interrupts import interruptible
find = ExecutionEngine._find_module_ptr  # only LLVM's callbacks call it
ExecutionEngine._find_module_ptr = lambda *given: (signal.raise_signal(signal.SIGINT), find(*given))[1]
with interruptible():
    {COMPILED}
    time.sleep(5)
"""
    process = start("-c", script, SDTLAB_CACHE=tmp_path)
    _, err = process.communicate()
    assert process.returncode != 0
    assert "KeyboardInterrupt" in err
    assert "Exception ignored" not in err


def test_redirected_output_is_utf_8(tmp_path):
    rows = [f"{label},{pick},{n}" for label in "甲乙" for pick, n in {"suspect": 9, "two": 5}.items()]
    (tmp_path / "in.csv").write_text("\n".join(["site,pick,count", *rows]), encoding="utf-8")
    command = ["lineups", "fairness", tmp_path / "in.csv", "--pick", "pick", "--suspect", "suspect"]
    process = start("-m", "sdtlab", *command, "--size", 6, "--by", "site", PYTHONIOENCODING="cp1252")
    out, err = process.communicate()
    assert "site = 甲" in out and "site = 乙" in out, err


@posix_only
def test_a_full_disk_gives_one_true_message_for_each_output(tmp_path):
    saved = tmp_path / "saved.json"
    sdtlab.ratings.fit(sdtlab.ratings.example("observer"), draws=200).save(saved)
    (tmp_path / "old.pdf").write_text("old")
    outputs = {"old.pdf": "--plot", "a.png": "--plot", "a.svg": "--plot", "a.csv": "--export", "a.html": "-o"}
    if importlib.util.find_spec("h5netcdf"):
        outputs["a.nc"] = "--export"
    script = f"""
import resource
from sdtlab.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
for name, option in {outputs}.items():
    try:
        main(["report", {str(saved)!r}, option, {str(tmp_path)!r} + "/" + name])
    except SystemExit as stopped:
        print(stopped.code)
"""
    process = start("-B", "-c", script)
    out, err = process.communicate()
    assert (process.returncode, out.split()) == (0, ["2"] * len(outputs)), err
    advice = "File too large. Free some space, or choose another place."
    assert err.splitlines() == [f"Error: Cannot write {tmp_path / name}: {advice}" for name in outputs]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.pdf", "saved.json"]
    assert (tmp_path / "old.pdf").read_text() == "old"


@posix_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_standard_output_that_is_cut_short_is_an_error(tmp_path, unbuffered):
    shell = ["sh", "-c", f'ulimit -f 1; "$@" > {tmp_path}/out.csv', "sh"]
    process = start("-B", "-m", "sdtlab", "ratings", "simulate", before=shell, PYTHONUNBUFFERED=unbuffered)
    _, err = process.communicate()
    assert (process.returncode, err.count("\n")) == (2, 1), err
    assert "Cannot write standard output" in err


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("words", ["lineups fairness --counts 9,5,4 --suspect 1", "--help"])
def test_full_standard_output_gives_one_true_message(words):
    process = start("-m", "sdtlab", *words.split(), before=["sh", "-c", '"$@" > /dev/full', "sh"])
    _, err = process.communicate()
    errors = [line for line in err.splitlines() if not line.startswith("Warning")]
    assert (process.returncode, len(errors)) == (2, 1), err
    assert "output: No space left on device" in err
