#!/bin/sh
# SPDX-License-Identifier: MIT
# Offers what other modules build against, for one kernel. It runs in pmcdirect's source.
#
#   kernel-api.sh keep DIRECTORY [RELEASE [SYMVERS]]
#   kernel-api.sh link|unlink DIRECTORY RELEASE
set -eu
kept=$2
offered=/lib/modules/${3-}/pmcdirect

case $1 in
keep)
	for file in include/*/*.h; do
		install -CD -m 644 "$file" "$kept/$file"
	done
	install -C -m 644 "${4-kmod/Module.symvers}" "$kept"
	;;
link)
	rm -rf "$offered"
	ln -s "$kept" "$offered"
	;;
unlink)
	# The link may belong to another version of pmcdirect by now.
	[ "$(readlink "$offered")" != "$kept" ] || rm "$offered"
	;;
esac
