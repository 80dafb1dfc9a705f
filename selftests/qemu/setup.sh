#!/bin/sh
# SPDX-License-Identifier: MIT
# Makes a guest habitable, then becomes the user's command.
set -e
/bin/busybox mount -t proc proc /proc
/bin/busybox --install -s
mount -t sysfs sysfs /sys
chmod 1777 /tmp
printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/sh >/etc/passwd
printf '%s\n' root:x:0: pmcdirect:x:900: nogroup:x:65534: >/etc/group

if [ -e /etc/load-module ]; then
	modprobe pmcdirect
	chgrp pmcdirect /dev/pmcdirect
fi

cd /root
exec sh /etc/command
