"""Install sdtlab outside the checkout; run every tutorial, and two analyses on a locked-down machine.

python3.13 checks/installation.py    # or any other Python that is to be tried

It builds a wheel, and installs from that and from the checkout's git URL, with no extras. It needs
a package index and a few minutes. Root ignores file permissions, so it gives up that right with setpriv.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from manual import examples  # noqa: E402

TUTORIALS = re.findall(r"^\| \[.*?\]\((.*?)\)", (ROOT / "README.md").read_text("utf-8").split("```")[0], re.M)
ANALYSES = ("lineups base-rate --example police", "ratings fit --example memory")
AS_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def start(venv: Path, analysis: str, home: Path, *options: str | Path) -> subprocess.Popen:
    command = [*AS_USER, venv / "bin" / "sdtlab", *analysis.split(), "--json", *options]
    environment = {"HOME": str(home), "PATH": os.defpath}
    return subprocess.Popen(command, env=environment, cwd=home, stdout=-1, stderr=-1, text=True)


def finish(process: subprocess.Popen) -> tuple[dict, bool]:
    """The estimates, and whether it compiled."""
    out, err = process.communicate()
    assert process.returncode == 0, err
    return json.loads(out)["results"][0]["estimates"], "Compiling" in err


def follow_tutorials(venv: Path, home: Path, source: str) -> None:
    """Each page is one script in an empty folder, so that its commands and its Python take their turns."""
    for page in ("README.md", *TUTORIALS):
        command = "subprocess.run(['sdtlab', *{}], check=True)"
        steps = [command.format(own) if isinstance(own, list) else own for own in examples(ROOT / page)]
        script = [*AS_USER, venv / "bin" / "python", "-c", "\n".join(["import subprocess", *steps])]
        environment = {"HOME": str(home), "PATH": f"{venv / 'bin'}{os.pathsep}{os.defpath}"}
        with tempfile.TemporaryDirectory() as empty:
            done = subprocess.run(script, env=environment, cwd=empty, capture_output=True, text=True)
        assert steps and done.returncode == 0, f"{page}\n{done.stderr}"
        print(f"{page}: from {source}, all {len(steps)} examples run", flush=True)


def check(folder: Path) -> None:
    venv, home, locked = folder / "venv", folder / "home", folder / "locked"
    pip = [venv / "bin" / "pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    subprocess.run([*pip, "install", *folder.glob("*.whl")], check=True)
    home.mkdir()
    expected = {}
    for analysis in ANALYSES:
        racing = [finish(process) for process in [start(venv, analysis, home) for _ in range(4)]]
        expected[analysis] = racing[0][0]
        assert racing == [(expected[analysis], True)] * 4
        assert finish(start(venv, analysis, home)) == (expected[analysis], False)
        print(f"{analysis}: from a wheel, four processes on a cold cache agree, and a fifth does not compile")

    follow_tutorials(venv, home, "a wheel")

    subprocess.run([*pip, "uninstall", "--yes", "sdtlab"], check=True)
    subprocess.run([*pip, "install", f"git+{ROOT.as_uri()}"], check=True)
    locked.mkdir()
    subprocess.run(["chmod", "-R", "a-w", venv, locked], check=True)
    for analysis in ANALYSES:
        assert finish(start(venv, analysis, locked, "--report", folder / "r.html"))[0] == expected[analysis]
        assert not any(locked.iterdir())
        print(f"{analysis}: from a git URL, read-only with a read-only home, the same numbers and a report")
    follow_tutorials(venv, home, "a git URL")


if __name__ == "__main__":
    os.environ.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch))
