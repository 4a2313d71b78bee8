#!/bin/bash
# Readies an installed root to boot by itself and run booted.sh.
# shellcheck source-path=SCRIPTDIR source=common.sh
. /rehearsal/common.sh

rm -r /usr/local/bin/systemctl /run/rehearsal /run/igloo-station /run/igloo-server
# The machine will be slow and have no network card, so the upgrade that is to fail there is built here.
break_the_server
# shellcheck source=/dev/null
. "$CLONE/systemd/parts/build.sh"
LC_ALL=C.UTF-8 build_release "$CLONE" "/opt/igloo/releases/$(LC_ALL=C.UTF-8 release_name "$CLONE")" >/dev/null

# Stand-ins from the kernel itself: a sound card that records silence in real time, and three radios.
printf '%s\n' snd-dummy mac80211_hwsim >/etc/modules-load.d/rehearsal.conf
echo 'options mac80211_hwsim radios=3' >/etc/modprobe.d/rehearsal.conf
# The second radio is the phone's and the third the router's.
printf '[keyfile]\nunmanaged-devices=interface-name:wlan1;interface-name:wlan2\n' >/etc/NetworkManager/conf.d/rehearsal.conf
# As on Raspberry Pi OS.
printf 'SUBSYSTEM=="%s", GROUP="%s", MODE="0660"\n' i2c-dev i2c dma_heap video >/etc/udev/rules.d/99-rehearsal.rules

cat >/etc/systemd/system/rehearsal.service <<UNIT
[Unit]
After=multi-user.target
FailureAction=poweroff

[Service]
ExecStart=/rehearsal/booted.sh
Environment=HOME=/root
StandardOutput=file:/dev/ttyS1

[Install]
WantedBy=multi-user.target
UNIT
systemctl --root=/ --quiet enable rehearsal.service
