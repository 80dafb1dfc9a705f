#!/bin/sh
# SPDX-License-Identifier: MIT
# Installs $STAGE on this machine with DKMS, or undoes that: machine.sh install|uninstall
set -eu
PATH=$PATH:/usr/sbin:/sbin
running=$(uname -r)
source=/usr/src/pmcdirect-${VERSION:?}
replaced=$STAGE.replaced

fail() {
	echo "$*" >&2
	exit 1
}

# Lists the versions that DKMS has: registered [STATE RELEASE]
# With arguments, it lists only those that are in that state for that kernel.
registered() {
	dkms status -m pmcdirect ${2:+-k "$2"} |
		sed -n "s|^pmcdirect[/,] *\([^,:]*\).*: ${1-}.*|\1|p" | sort -u
}

unregister() {
	dkms remove -m pmcdirect -v "$1" --all
}

is_registered() {
	registered "$@" | grep -qFx "$VERSION"
}

check_writable() {
	path=$1
	while [ ! -e "$path" ]; do
		path=$(dirname "$path")
	done
	[ -w "$path" ] || fail "Cannot write to $path, so nothing was installed: give another PREFIX."
}

undo_build() {
	unregister "$VERSION" >/dev/null 2>&1 || :
	rm -rf "$source"
	if [ -d "$replaced" ]; then
		echo "Putting back the module that was installed." >&2
		mv "$replaced" "$source"
		dkms install -m pmcdirect -v "$VERSION" -k "$running"
	fi
}

# Builds the module with DKMS. If that fails, it puts back what was installed before.
build() {
	rm -rf "$replaced"
	if is_registered && ! diff -r "$STAGE$source" "$source" >/dev/null; then
		# DKMS has room for only one source of each version.
		cp -a "$source" "$replaced"
		unregister "$VERSION"
	fi
	if is_registered; then
		is_registered '\(built\|installed\)' "$running" ||
			dkms build -m pmcdirect -v "$VERSION" -k "$running"
		return
	fi

	trap undo_build EXIT
	trap 'exit 1' HUP INT TERM
	rm -rf "$source"
	cp -r --preserve=mode "$STAGE$source" "$source"
	dkms add -m pmcdirect -v "$VERSION"
	if ! dkms build -m pmcdirect -v "$VERSION" -k "$running"; then
		tail -n 30 /var/lib/dkms/pmcdirect/.trial/make.log >&2 || :
		fail "The module does not build for Linux $running, so nothing was installed." \
			"'sudo make install-library' installs the rest, which counts through perf."
	fi
	trap - EXIT
}

install_for() {
	is_registered installed "$1" || dkms install -m pmcdirect -v "$VERSION" -k "$1"
}

# Fails, and says why, if no package could make the module work on the running kernel.
kernel_is_suitable() {
	install/supported.sh "$running" "$(uname -m)" || return
	[ -e /proc/modules ] || { echo "this kernel takes no modules" && false; }
}

install() {
	"$OUT/pmcdirect" --version >/dev/null 2>&1 ||
		fail "The compiler builds for another machine: leave CC and CROSS_COMPILE out," \
			"or give DESTDIR."
	if ! reason=$(kernel_is_suitable); then
		install/library.sh add
		install/epilogue.sh "$reason"
		return
	fi
	"$OUT/pmcdirect" doctor --install || fail "Nothing was installed." \
		"'sudo make install-library' installs all but the module."
	for directory in "$PREFIX" "$LIBDIR" /usr/src /etc; do
		check_writable "$directory"
	done
	build
	for version in $(registered); do
		[ "$version" = "$VERSION" ] || unregister "$version"
	done
	install/files.sh add
	ldconfig
	install_for "$running"
	for headers in /lib/modules/*/build; do
		kernel=$(basename "${headers%/build}")
		[ ! -e "$headers" ] || install_for "$kernel" ||
			echo "Warning: Linux $kernel will be without pmcdirect." >&2
	done
	install/system.sh start || exec env PMCDIRECT_BACKEND=module "$OUT/pmcdirect" doctor
	install/epilogue.sh
}

uninstall() {
	if [ -e "$MANIFEST" ]; then
		install/system.sh stop
		for version in $(registered); do
			unregister "$version"
		done
		install/forget.sh purge
	fi
	install/files.sh remove
	ldconfig
}

[ "$(id -u)" = 0 ] || fail "That takes root: run 'sudo make $1', or give DESTDIR."
if dpkg-query -Wf '${Status}' pmcdirect-dkms 2>/dev/null | grep -q ' installed$'; then
	fail "pmcdirect is installed from packages: use those ('make deb' builds new ones)," \
		"or run 'sudo apt purge pmcdirect-dkms' first."
fi
case $1 in
install) install ;;
uninstall) uninstall ;;
esac
