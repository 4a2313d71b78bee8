"""The CSV as LibreOffice Calc reads it. It is too large for CI, so install it and use --thorough."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from tests.server.history import play

NAMES = ["=1+1", "Zoë 李🐧", 'a;b,"c"', "007", "1/2", "@SUM(A1)"]
TABLE, OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office"))


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed.")
@pytest.mark.parametrize(("language", "separator"), [("en", ","), ("fr", ";")])
def test_names_stay_text_and_scores_are_numbers(app, tmp_path, language, separator):
    app.parts.tables.rename(app.table, "=A1")
    play(app, *NAMES, loser=5)
    (tmp_path / "all.csv").write_bytes(app.owner.get(f"/_history/results.csv?language={language}").data)
    # The separator, the quote and UTF-8, with quoted fields taken as text.
    how = [
        f"--infilter=CSV:{ord(separator)},34,76,1,,,true",
        f"-env:UserInstallation={tmp_path.as_uri()}/office",
    ]
    command = ["soffice", *how, "--headless", "--convert-to", "fods", "all.csv"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)

    sheet = ElementTree.parse(tmp_path / "all.fods")
    titles, *rows = (
        [
            (cell.get(f"{OFFICE}value-type"), "".join(cell.itertext()).strip())
            for cell in row
            for _ in range(int(cell.get(f"{TABLE}number-columns-repeated", 1)))
        ]
        for row in sheet.iter(f"{TABLE}table-row")
    )
    columns = {title: [row[place] for row in rows] for place, (_, title) in enumerate(titles)}
    assert columns["player"] == [("string", "'" * (name[0] in "=@") + name) for name in NAMES]
    assert columns["score"] == [("float", "10")] * 5 + [("float", "0")]
    assert (next(iter(columns)), set(columns["table"])) == ("game_id", {("string", "'=A1")})
    assert not [cell for cell in sheet.iter(f"{TABLE}table-cell") if cell.get(f"{TABLE}formula")]
