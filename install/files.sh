#!/bin/sh
# SPDX-License-Identifier: MIT
# Copies $STAGE to $DESTDIR, or takes it away again: files.sh add|remove
#
# $MANIFEST lists each file, and with a slash at its end each directory that was
# made for them. So a later version can remove just what an earlier one brought.
set -eu
export LC_ALL=C
manifest=$DESTDIR${MANIFEST:?}

# Reads paths, and removes them from the deepest up.
remove() {
	sort -r | while read -r path; do
		case $path in
		*/) [ ! -d "$DESTDIR$path" ] || rmdir --ignore-fail-on-non-empty "$DESTDIR$path" ;;
		*) rm -f "$DESTDIR$path" ;;
		esac
	done
}

# Lists the directories that are ours to remove: those that this or an earlier installation makes.
list_directories() {
	find "$STAGE" -mindepth 1 -type d -printf '/%P/\n' | while read -r path; do
		if [ ! -d "$DESTDIR$path" ] || grep -qsFx "$path" "$manifest" ||
			[ "${path#/usr/src/pmcdirect-}" != "$path" ]; then
			echo "$path"
		fi
	done
}

# Programs that were linked with an earlier soname need that library's files. Staging them
# again keeps them in the manifest, so that uninstalling still removes them.
keep_older_libraries() {
	grep -s '/libpmcdirect\.so\.0[.0-9]*$' "$manifest" | while read -r path; do
		if [ -e "$DESTDIR$path" ]; then
			install -d "$STAGE${path%/*}"
			cp -P --preserve=mode "$DESTDIR$path" "$STAGE$path"
		fi
	done
}

add() {
	keep_older_libraries
	install -D -m 644 /dev/null "$STAGE$MANIFEST"
	{
		list_directories
		find "$STAGE" ! -type d -printf '/%P\n'
	} | sort >"$STAGE$MANIFEST"
	[ ! -e "$manifest" ] || comm -23 "$manifest" "$STAGE$MANIFEST" | remove

	# The manifest is installed first, so that "make uninstall" works even after a failure.
	install -D -m 644 "$STAGE$MANIFEST" "$manifest"
	while read -r path; do
		case $path in
		*/) install -d "$DESTDIR$path" ;;
		# Overwriting a file in place would crash the programs that have it mapped.
		*) cp -P --preserve=mode --remove-destination "$STAGE$path" "$DESTDIR$path" ;;
		esac
	done <"$STAGE$MANIFEST"
}

if [ "$1" = add ]; then
	add
elif [ -e "$manifest" ]; then
	remove <"$manifest"
else
	echo "Nothing is installed in $DESTDIR$PREFIX. If it is elsewhere, give that PREFIX."
fi
