#!/bin/bash
# The installed root, booted in a virtual machine: a real systemd, NetworkManager and Avahi, and the real sandbox.
# shellcheck source-path=SCRIPTDIR source=common.sh disable=SC2016
. /rehearsal/common.sh
trap '(($? == 0)) || journalctl --no-pager -n 80 -u "igloo-*" -u probe -u NetworkManager' EXIT

property() { systemctl show --value --property "$2" "$1"; }
both_run() { systemctl is-active --quiet igloo-server && systemctl is-active --quiet igloo-station; }
restarted() { [[ $(property "$1" MainPID) != "$2" ]] && systemctl is-active --quiet "$1"; }
pi_is_on() { [[ $(nmcli --get-values GENERAL.CONNECTION,GENERAL.STATE device show wlan0) == "$1"*"(connected)" ]]; }
doctor_asks_the_station() { [[ $(igloo doctor) == *"The station is running"* ]]; }
override() {
    mkdir -p "/run/systemd/system/$1.service.d"
    printf '%s\n' "[Service]" "${@:2}" >"/run/systemd/system/$1.service.d/rehearsal.conf"
    systemctl daemon-reload
}

check "the server and the station are up after booting $(systemctl --version | head -n 1)" eventually both_run
check "the game is there" game_is_there
check "the doctor hears from the running station" eventually doctor_asks_the_station

# Plugged in after the boot.
modprobe vivid
modprobe i2c-stub chip_addr=0x68
udevadm settle
chmod o+r /dev/vda
cp /etc/systemd/system/igloo-station.service /run/systemd/system/probe.service
# With no error number, a call outside the filter kills, and so cannot go unnoticed.
override probe Type=oneshot Restart=no WatchdogSec=0 SystemCallErrorNumber= ExecStart= \
    "ExecStart=/opt/igloo/current/bin/python /rehearsal/probe.py"
check "sound, camera, I2C and linear algebra work in the station's sandbox; the disk and the owner's key do not" \
    systemctl start probe
override igloo-server SystemCallErrorNumber=
override igloo-station SystemCallErrorNumber=
check "both start where a filtered call would kill" systemctl restart igloo-server igloo-station
check "a whole game is stored" store_a_game
sleep 40
check "neither was restarted in longer than the watchdog's time" \
    test "$(property igloo-server NRestarts)$(property igloo-station NRestarts)" = 00

touch /run/igloo-station/witness
for unit in igloo-server igloo-station; do
    pid=$(property "$unit" MainPID)
    kill -STOP "$pid"
    check "the watchdog replaces a frozen $unit" eventually restarted "$unit" "$pid"
done
check "the station's folder outlives its restart" test -e /run/igloo-station/witness
check "the game is there" game_is_there

first=$(release)
check "an upgrade whose server does not start fails" not installer
check "it says that it went back" said "the version before it is running again"
check "the version before is the one again" only_release_is "$first"
check "both run" both_run
check "the game is there" game_is_there
mend_the_clone
check "another run of the installer" installer

# Listening takes most of an emulated processor, and the radios' handshakes have deadlines.
systemctl stop igloo-station
check "with no network, the hotspot opens" eventually pi_is_on igloo-hotspot
ip netns add phone
iw phy "$(</sys/class/net/wlan1/phy80211/name)" set netns name phone
phone() { ip netns exec phone "$@"; }
# shellcheck source=/dev/null
. /etc/igloo/hotspot.env
wpa_passphrase "$IGLOO_HOTSPOT_NAME" "$IGLOO_HOTSPOT_PASSWORD" >/run/phone.conf
phone wpa_supplicant -B -i wlan1 -c /run/phone.conf -P /run/phone.pid >/dev/null
lease=$(phone busybox udhcpc -i wlan1 -n -q -t 30 -s /bin/true 2>&1 | sed -n 's/.*lease of \([0-9.]*\).*/\1/p') || true
check "a phone joins with the card's password and gets an address" test -n "$lease"
phone ip address add "$lease/24" dev wlan1
check "it reaches the server" phone curl --silent --fail --max-time 60 --output /dev/null http://10.42.0.1:8080/
check "it finds igloo.local" phone python3 /rehearsal/ask_name.py

HOME_NAME='Chez Zoé; "1:2" \ #' HOME_PASSWORD=' snow\s;#=$(flake) '
ip netns add router
iw phy "$(</sys/class/net/wlan2/phy80211/name)" set netns name router
router() { ip netns exec router "$@"; }
printf 'network={\nssid=%s\nmode=2\nfrequency=2437\nproto=RSN\npairwise=CCMP\nkey_mgmt=WPA-PSK\npsk="%s"\n}\n' \
    "$(printf %s "$HOME_NAME" | od -An -tx1 | tr -d ' \n')" "$HOME_PASSWORD" >/run/router.conf
router wpa_supplicant -B -i wlan2 -c /run/router.conf >/dev/null
router ip address add 192.168.77.1/24 dev wlan2
router dnsmasq --port=0 --dhcp-range=192.168.77.9,192.168.77.9 --no-ping --leasefile-ro --pid-file=

# wifi DEVICE ADDRESS [CURL OPTION]...
wifi() {
    "$1" curl --silent --fail --max-time 20 -H "Authorization: Bearer $(</var/lib/igloo/owner.key)" \
        "http://$2:8080/_owner/wifi" "${@:3}" | jq -r .state
}
asks_for() {
    [[ $(wifi phone 10.42.0.1 --json "$(jq -n --arg name "$1" --arg password "$2" '$ARGS.named')") == joining ]]
}
is_told() { [[ $(wifi "$1" "$2") == "$3" ]]; }
kept_networks() { find /etc/NetworkManager /run/NetworkManager -name 'igloo-wifi-*' | wc -l; }

check "the phone asks for the router's network, with a wrong password" asks_for "$HOME_NAME" not-the-password
check "back on the hotspot, it is told so" eventually is_told phone 10.42.0.1 wrong-password
check "it asks for a network that is not there" asks_for Nowhere not-the-password
check "back on the hotspot, it is told so" eventually is_told phone 10.42.0.1 not-found
check "neither is kept" test "$(kept_networks)" = 0
check "it asks with the right password" asks_for "$HOME_NAME" "$HOME_PASSWORD"
kill "$(</run/phone.pid)"
check "the box answers on that network, and has joined it" eventually is_told router 192.168.77.9 joined
check "it is still there, and the network is kept" eval 'pi_is_on igloo-wifi- && test "$(kept_networks)" = 1'
check "the radio does not doze" test "$(iw dev wlan0 get power_save)" = "Power save: off"
check "no password is in the log or the data" not grep -rqaF -e flake -e not-the-password <(journalctl) /var/lib/igloo
check "our units have not logged the name" not grep -qF Chez <(journalctl -u 'igloo-*')
check "the log is on the card" test -s "/var/log/journal/$(</etc/machine-id)/system.journal"

nmcli connection up id igloo-hotspot >/dev/null
sed 's/^LOOKS_UNUSED=.*/LOOKS_UNUSED=1/' /opt/igloo/current/systemd/hotspot.sh >/rehearsal/impatient.sh
override igloo-hotspot ExecStart= "ExecStart=/bin/bash /rehearsal/impatient.sh"
systemctl restart igloo-hotspot
check "an unused hotspot gives way to a known network" eventually pi_is_on igloo-wifi-

echo "Holding confirm: the station's user asks for the power-off."
trap - EXIT
setpriv --reuid=igloo-station --regid=igloo-station --clear-groups touch /run/igloo-station/power-off
sleep 120
check "the machine is off" false
