"""`igloo count`: how many beads are in a recorded shake or ring."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from companion.sensing.errors import ADVICE, BeyondLimits, NotARing, NotAShake, SensingError

if TYPE_CHECKING:
    from companion.sensing.evidence import CountEvidence, Estimate

_Line = dict[str, Any]


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(readable=False))
@click.option(
    "--model", "model_path", required=True, type=click.Path(path_type=Path), help="From `igloo calibrate`."
)
@click.option("--same", "one_igloo", is_flag=True, help="The files are of one igloo: give one answer.")
@click.option("--distinct", "one_box", is_flag=True, help="The files are different igloos, by one hand.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def count(files: tuple[str, ...], model_path: Path, one_igloo: bool, one_box: bool, as_json: bool) -> None:
    """Count the beads in each recorded shake, or in each ring of a springboard in the order recorded."""
    from companion.sensing.model_file import read_model_file
    from companion.sensing.springboard.model import FORMAT

    if one_igloo and one_box:
        raise click.ClickException("--same and --distinct cannot both be true of the files; choose one")
    are_rings = read_model_file(model_path).get("format") == FORMAT
    readings = _weigh(files, model_path, one_igloo) if are_rings else _hear(files, model_path)
    if one_igloo:
        lines = [_one_igloo(readings)]
    elif one_box:
        lines = [line for igloos in _rounds(readings) for line in _one_box(igloos)]
    else:
        lines = [_line(reading) for reading in readings]

    for unused in dict.fromkeys(each.about["unused"] for each in readings if "unused" in each.about):
        click.echo(f"Warning: {unused}; left out", err=True)
    for line in lines:
        click.echo(json.dumps(line) if as_json else _for_a_person(line))
    if errors := [line["error"] for line in lines if "error" in line]:
        raise click.ClickException(errors[0] + (f" (and {len(errors) - 1} more)" if errors[1:] else ""))


@dataclass(frozen=True)
class _Reading:
    about: _Line  # its file, a ring's frequency, and why half of a pair went unused
    clue: CountEvidence | None = None
    why_not: NotAShake | NotARing | SensingError | None = None


def _hear(files: tuple[str, ...], model_path: Path) -> list[_Reading]:
    from companion.sensing.recording import read_recording
    from companion.sensing.shake.features import measure
    from companion.sensing.shake.model import Model

    model = Model.load(model_path)

    def hear(file: str) -> _Reading:
        try:
            recording = read_recording(Path(file))
        except SensingError as error:
            return _Reading({"file": file}, why_not=error)
        heard, unused = model.evidence_of(measure(recording, to_learn=False)), recording.left_out
        if unused and heard == NotAShake.because("wrong-sensor"):
            return _Reading({"file": file}, why_not=unused)
        about = {"file": file} | ({"unused": str(unused)} if unused else {})
        return _Reading(about, *((None, heard) if isinstance(heard, NotAShake) else (heard,)))

    return [hear(file) for file in files]


def _weigh(files: tuple[str, ...], model_path: Path, one_igloo: bool) -> list[_Reading]:
    from companion.sensing.recording import read_recording
    from companion.sensing.springboard.model import Board
    from companion.sensing.springboard.ring import Ring, read_ring
    from companion.sensing.springboard.weighing import weigh_in_order

    board = Board.load(model_path)
    rings: dict[int, Ring | NotARing] = {}
    readings: dict[int, _Reading] = {}
    for place, file in enumerate(files):
        try:
            rings[place] = read_ring(read_recording(Path(file)))
        except SensingError as error:
            readings[place] = _Reading({"file": file}, why_not=error)
    weights = weigh_in_order(board, list(rings.values()), one_igloo)
    for (place, ring), weight in zip(rings.items(), weights, strict=True):
        about = {"file": files[place], "hertz": round(ring.hertz, 5) if isinstance(ring, Ring) else None}
        readings[place] = _Reading(about, *((None, weight) if isinstance(weight, NotARing) else (weight,)))
    return [readings[place] for place in sorted(readings)]


def _different_clues(readings: list[_Reading]) -> list[CountEvidence]:
    """Naming both files of a pair, as `*` does, must not count its evidence twice."""
    return list(dict.fromkeys(reading.clue for reading in readings if reading.clue))


def _one_igloo(readings: list[_Reading]) -> _Line:
    from companion.sensing.evidence import same

    files, clues = [reading.about["file"] for reading in readings], _different_clues(readings)
    left_out = list({each.about["file"]: _line(each) for each in readings if not each.clue}.values())
    first = next((reading.about for reading in readings if reading.clue), None)
    line = first | _counted(same(clues), clues) | {"file": files[0]} if first else left_out[0]
    error = next(({"error": other["error"]} for other in left_out if "error" in other), {})
    return line | {"files": files, "shakes": len(clues), "left_out": left_out} | error


def _rounds(readings: list[_Reading]) -> list[list[_Reading]]:
    """A ring of the empty board begins a new one."""
    rounds: list[list[_Reading]] = [[]]
    for reading in readings:
        if reading.why_not == NotARing.because("empty"):
            rounds.append([])
        rounds[-1].append(reading)
    return rounds


def _one_box(readings: list[_Reading]) -> list[_Line]:
    from companion.sensing.evidence import distinct

    clues = _different_clues(readings)
    estimates = dict(zip(clues, distinct([[clue] for clue in clues]), strict=True))
    return [
        reading.about | _counted(estimates[reading.clue], [reading.clue]) if reading.clue else _line(reading)
        for reading in readings
    ]


def _line(reading: _Reading) -> _Line:
    from companion.sensing.evidence import same

    uncounted, why = reading.about | {"count": None, "sure": False}, reading.why_not
    if reading.clue:
        return reading.about | _counted(same([reading.clue]), [reading.clue])
    if isinstance(why, NotAShake | NotARing):
        return uncounted | {"reason": why.message, "code": why.code}
    if isinstance(why, BeyondLimits):
        return uncounted | {"reason": str(why), "code": "beyond-limits"}
    return uncounted | {"reason": str(why), "code": "unreadable", "error": str(why)}


def _counted(estimate: Estimate, clues: list[CountEvidence]) -> _Line:
    from companion.sensing.evidence import Evidence

    shakes = [clue for clue in clues if isinstance(clue, Evidence)]
    advice = list(dict.fromkeys(word for shake in shakes for word in shake.advice))
    warnings = list(dict.fromkeys(word for shake in shakes for word in shake.warnings))
    return {
        "count": estimate.count,
        "sure": estimate.sure,
        "probabilities": {str(beads): round(chance, 8) for beads, chance in estimate.probabilities.items()},
        "advice": advice,
        "warnings": warnings,
        "message": " ".join(ADVICE[word] for word in warnings + advice),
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
