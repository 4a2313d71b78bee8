"""The parts of a set that the owner's page has saved."""

from pathlib import Path

import click

BIASED = "Looked-at recordings come from play, and are mostly the doubtful ones: a biased sample."


def part_of(folder: Path, part: str) -> Path | None:
    """A saved set's `shakes`, `rings` or `photos`, and any other folder as it is. None if it has no tests."""
    folder = folder / part if (folder / "format.json").exists() and (folder / part).is_dir() else folder
    answers = folder / ("answers.jsonl" if part == "photos" else "answers.csv")
    try:
        text = answers.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise click.ClickException(f"{answers}: {error.strerror}") from error
    if len(text.splitlines()) <= (answers.suffix == ".csv"):
        click.echo(f"{folder} has no {part} to test on.", err=True)
        return None
    if "looked-at" in text:
        click.echo(f"{folder}: {BIASED}\n")
    return folder


def parts_of(folders: tuple[Path, ...], part: str) -> list[Path]:
    return [found for folder in folders if (found := part_of(folder, part))]
