"""`igloo replay`"""

import json
import sys
from dataclasses import asdict
from pathlib import Path

import click


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each file.")
def replay(files: tuple[str, ...], as_json: bool) -> None:
    """Check game records against the rules, and tell them round by round."""
    replayed = [_replay(file, as_json, titled=len(files) > 1) for file in files]
    sys.exit(0 if all(replayed) else 1)


def _replay(file: str, as_json: bool, titled: bool) -> bool:
    from companion.rules.record import MAX_FILE_BYTES, read_records
    from companion.rules.refusals import Refusal
    from companion.words import explain, tell
    from companion.words.direction import in_reading_order

    games, accounts = [], []
    try:
        with Path(file).open("rb") as records:
            for log in read_records(records.read(MAX_FILE_BYTES + 1)):
                games.append({**asdict(log.state.standing()), "players": log.header.names})
                accounts += [] if as_json else [in_reading_order("\n".join(tell(log)))]
    except OSError as error:
        failure: dict[str, object] = {"error": f"Cannot read the file: {error.strerror}."}
    except Refusal as refusal:
        failure = {"line": refusal.line, "error": explain(refusal), "code": refusal.code}
    else:
        if as_json:
            click.echo(json.dumps({"file": file, **games[-1], **({"games": games} if games[1:] else {})}))
        else:
            click.echo(f"== {file}\n" * titled + "\n\n".join(accounts))
        return True
    if as_json:
        click.echo(json.dumps({"file": file, **failure}))
    else:
        place = f"{file}, line {failure['line']}" if "line" in failure else file
        click.echo(f"{place}: {failure['error']}", err=True)
    return False
