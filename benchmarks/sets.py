"""The parts of a set that the owner's page has saved."""

from pathlib import Path

import click

BIASED = "Looked-at recordings come from play, and are mostly the doubtful ones: a biased sample."


def parts_of(folders: tuple[Path, ...], part: str) -> list[Path]:
    """Each saved set's `shakes` (one a microphone), `rings` or `photos`, and any other folder as it is."""
    found = []
    for folder in folders:
        is_saved_set = (folder / "format.json").exists() and (folder / "photos").is_dir()
        found += sorted(folder.glob(f"{part}*")) if is_saved_set else [folder]
    if folders and not found:
        click.echo(f"The set has no {part} to test on.", err=True)
    return [folder for folder in found if _has_tests(folder, part)]


def _has_tests(folder: Path, part: str) -> bool:
    answers = folder / ("answers.jsonl" if part == "photos" else "answers.csv")
    try:
        text = answers.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise click.ClickException(f"{answers}: {error.strerror}") from error
    if len(text.splitlines()) <= (answers.suffix == ".csv"):
        click.echo(f"{folder} has no {part} to test on.", err=True)
        return False
    if "looked-at" in text:
        click.echo(f"{folder}: {BIASED}\n")
    return True
