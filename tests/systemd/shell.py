"""Runs the installer's parts on scratch files. No test runs the installer itself past its options."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
SYSTEMD = ROOT / "systemd"


def run(*command, **environment):
    return subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        timeout=60,
        env=os.environ | {name: str(value) for name, value in environment.items()},
    )


def call(function, *arguments, **environment):
    script = 'for part in "$0"/parts/*.sh; do . "$part"; done; "$@"'
    # Under nohup, bash would inherit an ignored SIGHUP, and could not trap it.
    bash = ["env", "--default-signal=HUP", "bash", "-euo", "pipefail"]
    return run(*bash, "-c", script, SYSTEMD, function, *arguments, **environment)


def do(function, *arguments, **environment):
    result = call(function, *arguments, **environment)
    assert result.returncode == 0, result.stderr
    return result.stdout


def refusal(result):
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    return line


def fake_commands(folder, **scripts):
    """A PATH on which these come first."""
    folder.mkdir(exist_ok=True)
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/bash\n{script}\n")
        (folder / name).chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"
