import re

import pytest

from tests.systemd.shell import ROOT, SYSTEMD, call, do, fake_commands, refusal, run

STOCK_CONFIG = "#dtparam=i2c_arm=on\ndtoverlay=vc4-kms-v3d\n\n[cm4]\notg_mode=1\n"


def test_shellcheck_finds_nothing():
    scripts = [*SYSTEMD.rglob("*.sh"), *ROOT.glob("tests/systemd/**/*.sh")]
    scripts += [ROOT / "tools/rehearse-install.sh", ROOT / "tools/check-wheels.sh"]
    result = run("shellcheck", "--external-sources", *scripts)
    assert result.returncode == 0, result.stdout


def test_the_manual_has_every_option():
    options = set(re.findall(r"--[\w-]+", run(SYSTEMD / "install.sh", "--help").stdout))
    assert "--uninstall" in options
    assert options <= set(re.findall(r"--[\w-]+", (ROOT / "docs/build/pi.md").read_text()))


def test_a_misspelt_option_is_refused():
    assert "no option --unistall" in refusal(run(SYSTEMD / "install.sh", "--unistall", "--help"))


def check_system(folder, codename="bookworm", bits=64, is_pi=True):
    (folder / "os-release").write_text(f'ID=debian\nVERSION_CODENAME="{codename}"\n')
    if is_pi:
        (folder / "config.txt").touch()
    path = fake_commands(folder / "bin", getconf=f"echo {bits}")
    return call("check_system", folder / "os-release", folder / "config.txt", PATH=path)


@pytest.mark.parametrize("codename", ["bookworm", "trixie"])
def test_both_systems_are_accepted(tmp_path, codename):
    assert check_system(tmp_path, codename).returncode == 0


@pytest.mark.parametrize(
    ("system", "reason"),
    [
        ({"codename": "bullseye"}, "not bullseye"),
        ({"bits": 32}, "64-bit"),
        ({"is_pi": False}, "no Raspberry Pi"),
    ],
)
def test_any_other_is_refused_in_one_line(tmp_path, system, reason):
    assert reason in refusal(check_system(tmp_path, **system))


def test_a_full_card_is_refused_before_anything_is_built(tmp_path):
    path = fake_commands(tmp_path / "bin", df=r"printf 'Avail\n  120\n'")
    assert "120 MB free" in refusal(call("build_release", tmp_path, tmp_path / "release", PATH=path))
    assert not (tmp_path / "release").exists()


@pytest.fixture
def config(tmp_path):
    (tmp_path / "config.txt").write_text(STOCK_CONFIG)
    return tmp_path / "config.txt"


def for_every_model(config):
    section, lines = "[all]", []
    for line in config.read_text().splitlines():
        if line.startswith("["):
            section = line
        elif section == "[all]" and line and not line.startswith("#"):
            lines.append(line)
    return lines


@pytest.mark.parametrize("stock", [STOCK_CONFIG, STOCK_CONFIG.rstrip()])
def test_i2c_and_spi_are_turned_on_for_every_model(config, stock):
    config.write_text(stock)
    do("set_boot_config", config, "as-before")
    assert config.read_text().startswith(STOCK_CONFIG)
    assert for_every_model(config)[1:] == [
        "dtparam=i2c_arm=on",
        "dtparam=i2c_arm_baudrate=400000",
        "dtparam=spi=on",
    ]


def test_a_second_run_does_not_write_to_the_boot_partition(config):
    do("set_boot_config", config, "on")
    before = config.stat().st_ino, config.read_text()
    do("set_boot_config", config, "as-before")
    assert (config.stat().st_ino, config.read_text()) == before


def test_the_i2s_microphone_stays_until_it_is_turned_off(config):
    for choice, is_on in [("as-before", False), ("on", True), ("as-before", True), ("off", False)]:
        do("set_boot_config", config, choice)
        assert ("dtoverlay=googlevoicehat-soundcard" in for_every_model(config)) == is_on


def test_uninstalling_leaves_config_txt_as_it_came(config):
    do("set_boot_config", config, "on")
    for _ in range(2):
        do("clear_boot_config", config)
        assert config.read_text() == STOCK_CONFIG


def test_the_owners_later_lines_keep_their_meaning(config):
    do("set_boot_config", config, "off")
    config.write_text(config.read_text() + "enable_uart=1\n")
    do("set_boot_config", config, "on")
    do("clear_boot_config", config)
    assert for_every_model(config) == ["dtoverlay=vc4-kms-v3d", "enable_uart=1"]


def test_a_file_saved_on_windows_gets_no_second_block(config):
    do("set_boot_config", config, "on")
    before = for_every_model(config)
    config.write_text(config.read_text(), newline="\r\n")
    do("set_boot_config", config, "as-before")
    assert for_every_model(config) == before


def test_a_block_that_lost_its_end_does_not_swallow_the_rest(config):
    do("set_boot_config", config, "off")
    damaged = config.read_text().replace("# Igloo Companion ends.", "enable_uart=1")
    config.write_text(damaged)
    assert "has lost the line" in refusal(call("set_boot_config", config, "off"))
    assert config.read_text() == damaged
