#!/bin/sh
# SPDX-License-Identifier: MIT
# Makes a guest habitable, then becomes the user's command.
set -e
/bin/busybox mount -t proc proc /proc
/bin/busybox --install -s
mount -t sysfs sysfs /sys
# As under systemd, kernel memory is charged to a group.
mount -t cgroup2 cgroup2 /sys/fs/cgroup
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/command
echo $$ >/sys/fs/cgroup/command/cgroup.procs
chmod 1777 /tmp
ln -s /proc/self/fd/1 /dev/stdout
printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/sh >/etc/passwd
printf '%s\n' root:x:0: pmcdirect:x:900: nogroup:x:65534: >/etc/group

for driver in /etc/drivers/*.ko; do
	[ ! -e "$driver" ] || insmod "$driver"
done
if [ -e /etc/load-module ]; then
	modprobe pmcdirect
	chgrp pmcdirect /dev/pmcdirect
fi

cd /root
exec sh /etc/command
