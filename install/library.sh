#!/bin/sh
# SPDX-License-Identifier: MIT
# Installs everything except the module, or takes that away again: library.sh add|remove
set -eu

if grep -qs '^/usr/src/pmcdirect-' "$DESTDIR${MANIFEST:?}"; then
	echo "The module is installed with the files in $PREFIX, so nothing was changed:" \
		"use 'make install' or 'make uninstall', or give another PREFIX." >&2
	exit 1
fi

existing=$DESTDIR$PREFIX
while [ ! -e "${existing:=/}" ]; do
	existing=$(dirname "$existing")
done
if [ ! -w "$existing" ]; then
	echo "Cannot write to $existing: use sudo, or give PREFIX=\$HOME/.local." >&2
	exit 1
fi

[ "$1" = remove ] || install/stage.sh library
install/files.sh "$1"

# Python and dlopen() find the library through the dynamic linker's cache.
if [ -z "$DESTDIR" ] && [ "$(id -u)" = 0 ] &&
	/sbin/ldconfig -NXv 2>/dev/null | grep -q "^$LIBDIR:"; then
	/sbin/ldconfig
fi
