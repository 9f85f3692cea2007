"""Run a command in the project's own environment, which is made in .venv on first use.

python3 scripts/run.py streaks demo
python3 scripts/run.py pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
BIN_DIRECTORY = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def install_project(extras: str) -> None:
    """Install the project, unless that was done for this pyproject.toml."""
    configuration = (ROOT / "pyproject.toml").read_text()
    stamp = ENVIRONMENT / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == configuration:
        return
    print(f"Installing streaks{extras} into {ENVIRONMENT}", file=sys.stderr)
    venv.create(ENVIRONMENT, with_pip=True)
    pip = [BIN_DIRECTORY / "python", "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    if subprocess.run(pip, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The install failed. pip's message above says why.")
    stamp.write_text(configuration)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("streaks needs Python 3.11 or later.")
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    program, *args = sys.argv[1:]
    install_project("" if program == "streaks" else "[dev]")
    sys.exit(subprocess.run([BIN_DIRECTORY / program, *args]).returncode)


if __name__ == "__main__":
    main()
