import shutil

from playwright.sync_api import expect

from tests.records import claim, header, resolve


def test_the_owner_downloads_a_backup_and_restores_it_while_a_phone_follows(serve, open_phone, tmp_path):
    server = serve()
    game = server.start_game(header(["Zoë", "李"]))
    (server.data / "boxes/1/calibration/7").mkdir(parents=True)
    take = server.data / "boxes/1/calibration/7/larger than a piece.flac"
    take.write_bytes(sound := bytes(range(256)) * 5_000)
    owner = open_phone(server.owner_link, width=320, height=640)
    owner.shows("A new, empty data folder was made")
    expect(owner.page.get_by_role("button", name="OK")).to_be_visible()
    owner.check_layout("new-folder-notice")
    owner.tap("OK")
    expect(owner.page.get_by_text("A new, empty data folder was made")).to_be_hidden()
    with owner.page.expect_navigation():
        owner.page.get_by_role("link", name="Backups").tap()
    owner.shows("There is no backup yet.")
    with owner.page.expect_download() as download:
        owner.page.get_by_role("link", name="Download a backup").tap()
    download.value.save_as(tmp_path / "backup.zip")

    take.unlink()
    for event in (claim(0, [7], 7), resolve()):
        server.post(f"{game}/events", event)
    player = open_phone(server.join_link)
    player.shows_scores(13, 10)

    (tmp_path / "photo.zip").write_bytes(b"a penguin")
    owner.page.get_by_label("Choose a backup file").set_input_files(tmp_path / "photo.zip")
    expect(owner.page.get_by_role("status")).to_contain_text("not a backup")
    owner.check_layout("backups-refused", whole=True)
    owner.page.get_by_label("Choose a backup file").set_input_files(tmp_path / "backup.zip")
    owner.shows("A backup was restored.")
    player.shows_scores(10, 10)
    player.shows("A backup was restored.")
    player.check_layout("restored-notice")
    player.tap("OK")
    expect(player.page.get_by_text("A backup was restored.")).to_be_hidden()
    player.page.reload()
    player.shows_scores(10, 10)
    expect(player.page.get_by_text("A backup was restored.")).to_be_hidden()
    assert take.read_bytes() == sound
    assert server.post(f"{game}/events", resolve()).json()["revision"] == 1

    owner.page.emulate_media(color_scheme="dark")
    owner.go(f"{server.url}/owner/backups?language=fr")
    owner.page.get_by_text("1. Avant une restauration").tap()
    owner.check_layout("backups-dark-french", whole=True)
    owner.tap("Restaurer cette sauvegarde")
    player.shows_scores(13, 10)
    player.shows("A backup was restored.")

    shutil.unpack_archive(tmp_path / "backup.zip", unzipped := tmp_path / "sauvegarde été")
    (unzipped / ".DS_Store").touch()
    expect(owner.page.get_by_text("Avant une restauration")).to_have_count(2)
    owner.page.get_by_label("Choisir une sauvegarde décompressée").set_input_files(unzipped)
    player.shows_scores(10, 10)
    assert take.read_bytes() == sound
