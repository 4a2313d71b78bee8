"""`igloo count`: how many beads are in a recorded shake or ring."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from companion.sensing.errors import ADVICE, BeyondLimits, NoCount, NotARing, NotAShake, SensingError
from companion.sensing.parallel import map_in_parallel, use_one_thread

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
    use_one_thread()
    from companion.sensing.model_file import read_model_file

    if one_igloo and one_box:
        raise click.ClickException("--same and --distinct cannot both be true of the files; choose one")
    are_rings = read_model_file(model_path).get("format") == "igloo-springboard"
    results = _from_rings(files, model_path, one_igloo) if are_rings else _from_shakes(files, model_path)
    if one_igloo:
        lines = [_one_igloo(results)]
    elif one_box:
        lines = [line for igloos in _rounds(results) for line in _different_igloos(igloos)]
    else:
        lines = [_line(result) for result in results]

    for unused in dict.fromkeys(each.about["unused"] for each in results if "unused" in each.about):
        click.echo(f"Warning: {unused}; left out", err=True)
    for line in lines:
        click.echo(json.dumps(line) if as_json else _for_a_person(line))
    if errors := [line["error"] for line in lines if "error" in line]:
        raise click.ClickException(errors[0] + (f" (and {len(errors) - 1} more)" if errors[1:] else ""))


@dataclass(frozen=True)
class _Result:
    """What one file says: evidence of a count, or why there is none."""

    about: _Line  # its name, a ring's frequency, and why half of a pair went unused
    evidence: CountEvidence | None = None
    why_not: NoCount | SensingError | None = None

    @classmethod
    def of(cls, about: _Line, found: CountEvidence | NoCount | SensingError) -> _Result:
        return cls(about, why_not=found) if isinstance(found, NoCount | SensingError) else cls(about, found)


def _from_shakes(files: tuple[str, ...], model_path: Path) -> list[_Result]:
    from companion.sensing.shake.features import measure_file
    from companion.sensing.shake.model import Model

    model, results = Model.load(model_path), []
    measured = map_in_parallel(partial(measure_file, to_learn=False), [Path(file) for file in files])
    for file, (shake, error) in zip(files, measured, strict=True):
        found = model.evidence_of(shake) if shake else None
        if found is None or (error and found == NotAShake.because("wrong-sensor")):
            results.append(_Result({"file": file}, why_not=error))
        else:
            results.append(_Result.of({"file": file} | ({"unused": str(error)} if error else {}), found))
    return results


def _from_rings(files: tuple[str, ...], model_path: Path, one_igloo: bool) -> list[_Result]:
    from companion.sensing.springboard.model import Board
    from companion.sensing.springboard.ring import Ring, read_ring_file
    from companion.sensing.springboard.weighing import weigh_in_order

    board, rings = Board.load(model_path), [read_ring_file(Path(file)) for file in files]
    weights = iter(
        weigh_in_order(board, [ring for ring in rings if not isinstance(ring, SensingError)], one_igloo)
    )
    results = []
    for file, ring in zip(files, rings, strict=True):
        if isinstance(ring, SensingError):
            results.append(_Result({"file": file}, why_not=ring))
        else:
            hertz = round(ring.hertz, 5) if isinstance(ring, Ring) else None
            results.append(_Result.of({"file": file, "hertz": hertz}, next(weights)))
    return results


def _evidence(results: list[_Result]) -> list[CountEvidence]:
    """Naming both files of a pair, as `*` does, must not count its evidence twice."""
    return list(dict.fromkeys(result.evidence for result in results if result.evidence))


def _one_igloo(results: list[_Result]) -> _Line:
    files, evidence = [result.about["file"] for result in results], _evidence(results)
    left_out = list({each.about["file"]: _line(each) for each in results if not each.evidence}.values())
    first = next((result.about for result in results if result.evidence), None)
    line = first | _counted(evidence) | {"file": files[0]} if first else left_out[0]
    error = next(({"error": other["error"]} for other in left_out if "error" in other), {})
    return line | {"files": files, "shakes": len(evidence), "left_out": left_out} | error


def _rounds(results: list[_Result]) -> list[list[_Result]]:
    """A ring of the empty board begins a new round."""
    rounds: list[list[_Result]] = [[]]
    for result in results:
        if result.why_not == NotARing.because("empty"):
            rounds.append([])
        rounds[-1].append(result)
    return rounds


def _different_igloos(results: list[_Result]) -> list[_Line]:
    from companion.sensing.evidence import distinct

    evidence = _evidence(results)
    estimates = dict(zip(evidence, distinct([[each] for each in evidence]), strict=True))
    return [_line(result, estimates[result.evidence] if result.evidence else None) for result in results]


def _line(result: _Result, estimate: Estimate | None = None) -> _Line:
    if result.evidence:
        return result.about | _counted([result.evidence], estimate)
    uncounted, why = result.about | {"count": None, "sure": False}, result.why_not
    if isinstance(why, NoCount):
        return uncounted | {"reason": why.message, "code": why.code}
    if isinstance(why, BeyondLimits):
        return uncounted | {"reason": str(why), "code": "beyond-limits"}
    return uncounted | {"reason": str(why), "code": "unreadable", "error": str(why)}


def _counted(evidence: list[CountEvidence], estimate: Estimate | None = None) -> _Line:
    from companion.sensing.evidence import Evidence, same

    estimate = estimate or same(evidence)
    shakes = [each for each in evidence if isinstance(each, Evidence)]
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
