#!/bin/sh
# SPDX-License-Identifier: MIT
# The build, for dkms.conf. A failed build would stop the installation of a kernel, and DKMS can
# skip a kernel only beforehand. So the module is built while DKMS is still reading dkms.conf.
#
#   dkms.sh try TREE RELEASE MACHINE PID    fails, and says why, if the kernel is to be skipped
#   dkms.sh take TREE RELEASE HEADERS       puts the result where DKMS looks for it
#
# TREE is DKMS's folder for this version of pmcdirect, and PID is DKMS's process.
set -eu
tree=$2
release=$3
trial=${tree%/*}/.trial

build() {
	"$2/install/kbuild.sh" "$1" -j"$(nproc)" M="$2/kmod" modules
}

# Sets $release and $machine to the kernel that DKMS is going to build for, or fails if it builds for none.
find_release() {
	words=$(tr '\0=' '  ' <"/proc/$1/cmdline")
	case $words in
	*" autoinstall "* | *" kernel_postinst "*)
		# autoinstall first reads dkms.conf with another kernel's release, and fails if only the
		# second reading skips. So the real release is taken from its command line.
		release=$(echo "$words" | sed -En 's/.* (-k|--kernelver) +([^ /]+).*/\2/p')
		release=${release:-$(uname -r)}
		machine=$(echo "$words" | sed -En 's/.* (-a|--arch) +([^ ]+).*/\2/p')
		machine=${machine:-$(uname -m)}
		;;
	*" build "* | *" install "*) ;;
	*) return 1 ;;
	esac
}

try_once() {
	rm -rf "$trial"
	mkdir "$trial"
	echo "$1" >"$trial/stamp"
	cp -r "$tree/source/." "$trial/build"
	if ! reason=$("$tree/source/install/supported.sh" "$release" "$2"); then
		:
	elif build "$3" "$trial/build" >"$trial/make.log" 2>&1; then
		return
	else
		reason="the module does not build, as $trial/make.log shows"
	fi
	rm -r "$trial/build"
	echo "pmcdirect: skipping Linux $release: $reason." \
		"There the library counts through perf." >&2
}

if [ "$1" = try ]; then
	machine=$4
	find_release "$5" || exit 0
	headers=/lib/modules/$release/build
	[ -e "$headers/Makefile" ] && [ ! -d "$tree/$release/$machine/module" ] || exit 0
	stamp="$5 $tree $release"
	grep -qsFx "$stamp" "$trial/stamp" || try_once "$stamp" "$machine" "$headers"
	[ -d "$trial/build" ]
elif grep -qsF " $tree $release" "$trial/stamp" && [ -d "$trial/build" ] &&
	[ "$4" = "/lib/modules/$release/build" ]; then
	cat "$trial/make.log"
	cp "$trial/build/kmod/pmcdirect.ko" "$trial/build/kmod/Module.symvers" "$tree/build/kmod"
	rm -r "$trial"
else
	build "$4" "$tree/build"
fi
