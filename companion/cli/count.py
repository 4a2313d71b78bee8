"""`igloo count`: how many beads are in a recorded shake."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from companion.beads.errors import BeadsError, BeyondLimits, NotAShake

if TYPE_CHECKING:
    from companion.beads.evidence import Estimate, Evidence
    from companion.beads.model import Model

    _Heard = Evidence | NotAShake | BeadsError

_Line = dict[str, Any]

_SAYINGS = {
    "faster": "Shake faster.",
    "slower": "Shake slower.",
    "gentler": "Shake more gently.",
    "harder": "Shake harder.",
    "longer": "Shake for longer.",
    "too-loud": "It is too loud in here.",
    "microphone-changed": "The microphone, sample rate or compression is not the calibration's.",
    "microphone-missing": "The microphone is missing, so this is from the accelerometer alone.",
    "accelerometer-missing": "The accelerometer is missing, so this is from the microphone alone.",
}


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "--model", "model_path", required=True, type=click.Path(path_type=Path), help="From `igloo calibrate`."
)
@click.option("--same", "one_igloo", is_flag=True, help="The files are shakes of one igloo: give one answer.")
@click.option("--distinct", "one_box", is_flag=True, help="The files are different igloos, by one hand.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def count(files: tuple[str, ...], model_path: Path, one_igloo: bool, one_box: bool, as_json: bool) -> None:
    """Count the beads in each recorded shake."""
    from companion.beads.model import Model

    if one_igloo and one_box:
        raise click.ClickException("--same and --distinct cannot both be true of the files; choose one")
    model = Model.load(model_path)
    if one_igloo:
        lines = [_one_igloo(files, model)]
    elif one_box:
        lines = _one_box(files, model)
    else:
        lines = [_line(file, _hear(file, model)) for file in files]

    for line in lines:
        click.echo(json.dumps(line) if as_json else _for_a_person(line))
    if errors := [line["error"] for line in lines if "error" in line]:
        raise click.ClickException(errors[0] + (f" (and {len(errors) - 1} more)" if errors[1:] else ""))


def _hear(file: str, model: Model) -> _Heard:
    from companion.beads.features import measure
    from companion.beads.recording import read_recording

    try:
        return model.hear(measure(read_recording(Path(file)), to_learn=False))
    except BeyondLimits as error:
        return NotAShake("beyond-limits", str(error))
    except BeadsError as error:
        return error


def _one_igloo(files: tuple[str, ...], model: Model) -> _Line:
    from companion.beads.evidence import Evidence, same

    heard = {file: _hear(file, model) for file in files}
    # Naming both files of a pair, as `*` does, must not count its evidence twice.
    shakes = list(dict.fromkeys(shake for shake in heard.values() if isinstance(shake, Evidence)))
    left_out = [_line(file, shake) for file, shake in heard.items() if not isinstance(shake, Evidence)]
    line = _counted(same(shakes), shakes) if shakes else left_out[0]
    error = next(({"error": other["error"]} for other in left_out if "error" in other), {})
    return {"file": files[0]} | line | {"files": files, "shakes": len(shakes), "left_out": left_out} | error


def _one_box(files: tuple[str, ...], model: Model) -> list[_Line]:
    from companion.beads.evidence import Evidence, distinct

    heard = [_hear(file, model) for file in files]
    # Both files of a pair are one igloo, and give equal evidence.
    shakes = list(dict.fromkeys(shake for shake in heard if isinstance(shake, Evidence)))
    estimates = dict(zip(shakes, distinct([[shake] for shake in shakes]), strict=True))
    return [
        {"file": file} | _counted(estimates[shake], [shake])
        if isinstance(shake, Evidence)
        else _line(file, shake)
        for file, shake in zip(files, heard, strict=True)
    ]


def _line(file: str, heard: _Heard) -> _Line:
    from companion.beads.evidence import same

    uncounted = {"file": file, "count": None, "sure": False}
    if isinstance(heard, BeadsError):
        return uncounted | {"reason": str(heard), "code": "unreadable", "error": str(heard)}
    if isinstance(heard, NotAShake):
        return uncounted | {"reason": heard.message, "code": heard.code}
    return {"file": file} | _counted(same([heard]), [heard])


def _counted(estimate: Estimate, shakes: list[Evidence]) -> _Line:
    advice = list(dict.fromkeys(word for shake in shakes for word in shake.advice))
    warnings = list(dict.fromkeys(word for shake in shakes for word in shake.warnings))
    return {
        "count": estimate.count,
        "sure": estimate.sure,
        "probabilities": {str(beads): round(chance, 8) for beads, chance in estimate.probabilities.items()},
        "advice": advice,
        "warnings": warnings,
        "message": " ".join(_SAYINGS[word] for word in warnings + advice),
    }


def _for_a_person(line: _Line) -> str:
    if line["count"] is None:
        return f"{line['file']}: no count. {line['reason'].removeprefix(line['file'] + ': ')}"
    chances = line["probabilities"]
    others = sorted(chances.keys() - {str(line["count"])}, key=chances.get, reverse=True)
    rivals = "".join(f", or {beads} ({chances[beads]:.0%})" for beads in others[:2] if chances[beads] >= 0.05)
    subject = f"{line['shakes']} of {len(line['files'])} files" if "files" in line else line["file"]
    verdict = "sure" if line["sure"] else "not sure"
    answer = f"{subject}: {line['count']} beads ({chances[str(line['count'])]:.0%}){rivals}; {verdict}."
    return "\n".join([f"{answer} {line['message']}".strip(), *map(_for_a_person, line.get("left_out", []))])
