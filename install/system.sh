#!/bin/sh
# SPDX-License-Identifier: MIT
# What installing does to the running system, for make and for the packages alike.
#
#   system.sh start    makes the group, and loads the module or says why not
#   system.sh stop     unloads it, and fails if it is in use
set -eu
loaded=/sys/module/pmcdirect

is_loaded() {
	[ -e $loaded/refcnt ]
}

is_current() {
	[ "$(cat $loaded/version $loaded/srcversion)" = \
		"$(modinfo -F version pmcdirect && modinfo -F srcversion pmcdirect)" ]
}

# Programs that rely on open access hold no reference, and would die without it.
is_idle() {
	[ "$(cat $loaded/refcnt)" = 0 ] && ! grep -qsvx N $loaded/parameters/open_access
}

udev() {
	[ ! -e /run/udev/control ] || udevadm "$@"
}

start() {
	getent group pmcdirect >/dev/null || groupadd --system pmcdirect
	udev control --reload

	if is_loaded && ! is_current && ! { is_idle && rmmod pmcdirect; }; then
		echo "A reload is due: pmcdirect $(cat $loaded/version) is in use, and goes on working."
		echo "When its users have ended, reboot or run:"
		echo "    sudo rmmod pmcdirect && sudo modprobe pmcdirect"
	fi
	if ! modprobe pmcdirect; then
		echo "pmcdirect is installed, but cannot be loaded: 'pmcdirect doctor' says why." >&2
		exit 1
	fi
	udev trigger --settle --name-match=pmcdirect
}

stop() {
	if is_loaded && ! rmmod pmcdirect; then
		echo "pmcdirect is in use: end the programs that 'pmcdirect info' names." >&2
		exit 1
	fi
}

case $1 in
start) start ;;
stop) stop ;;
esac
