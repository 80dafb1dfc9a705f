#!/bin/sh
# SPDX-License-Identifier: MIT
# Stands in for gcc-12 in the Debian system. Emulated, a build of the module takes
# half an hour. So the system's own DKMS and compiler first rehearse it outside the
# emulator, and the same commands then get the same results.
case $* in
*/var/lib/dkms/pmcdirect/*) ;;
*) exec /usr/bin/gcc-12 "$@" ;;
esac

part=/gifts/rehearsed/$(echo "$PWD $*" | md5sum | cut -c 1-32)
if [ ! -d "$part" ]; then
	[ "${REHEARSAL-}" ] || exec /usr/bin/gcc-12 "$@"
	mkdir -p "$part"
	/usr/bin/gcc-12 "$@" >"$part/output"
	echo $? >"$part/status"
	echo "$*" | grep -Eo '(-o |-MMD,)[^ ]+' | sed -E 's/-o |-MMD,//' |
		tar -cPf "$part/files" --ignore-failed-read -T -
fi
tar -xmPf "$part/files"
cat "$part/output"
read -r status <"$part/status"
exit "$status"
