#!/bin/sh
# SPDX-License-Identifier: MIT
# Removes what is left once the files are gone. It is also the package's postrm.
set -e

if [ "$1" = purge ]; then
	rm -f /etc/modprobe.d/pmcdirect-open-access.conf
	if getent group pmcdirect >/dev/null; then
		groupdel pmcdirect || echo "The group pmcdirect is still there."
	fi
fi

#DEBHELPER#
