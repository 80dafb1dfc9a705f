#!/bin/sh
# SPDX-License-Identifier: MIT
# The second half of "make demo". It makes sure of Debian and Python, which the rig needs.
set -u

leave_out() {
	echo "The module's demo in an emulated machine is left out: $1."
	exit 0
}

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi >/dev/null 2>&1
}

# shellcheck source=/dev/null
[ ! -e /etc/os-release ] || . /etc/os-release
# Debian's testing and unstable have no number.
if [ "${ID-}" != debian ] || [ "${VERSION_ID:-12}" -lt 12 ] || ! command -v apt-get >/dev/null; then
	leave_out "it needs Debian 12 or later"
fi

if ! command -v python3 >/dev/null; then
	as_root true || leave_out "it takes root to install python3"
	as_root apt-get update
	as_root apt-get install -y --no-install-recommends python3 ||
		leave_out "apt-get cannot install python3"
fi
exec "${0%.sh}"
