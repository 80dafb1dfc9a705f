#!/bin/sh
# SPDX-License-Identifier: MIT
# Lays out in $STAGE the files that are to be installed: stage.sh [library]
# With that word, it leaves out the module and its settings.
set -eu
umask 022

# put MODE DIRECTORY FILE...
put() {
	mode=$1 to=$STAGE$2
	shift 2
	install -d "$to"
	install -m "$mode" "$@" "$to"
}

# describe_addition NAME DESCRIPTION CFLAGS LIBS
describe_addition() {
	cat >"$STAGE$LIBDIR/pkgconfig/pmcdirect-$1.pc" <<EOF
prefix=$PREFIX
libdir=$LIBDIR

Name: pmcdirect-$1
Description: $2
Version: $VERSION
Requires: pmcdirect
Cflags: $3
Libs: $4
EOF
}

for path in "$PREFIX" "$LIBDIR"; do
	case $path in
	[!/]* | *[!-+./0-9@A-Z_a-z]*)
		echo "Cannot install to '$path': pkg-config needs an absolute path," \
			"of plain letters and with no blanks." >&2
		exit 1
		;;
	esac
done

# udev, systemd and the dynamic linker search /usr, but not every other prefix. For those, the
# settings go to /etc, and programs are linked with the library's path.
if [ "$PREFIX" = /usr ]; then
	system=/usr/lib dracut=/usr/lib/dracut rpath=
else
	system=/etc dracut=/etc rpath=" -Wl,-rpath,\${libdir}"
fi

rm -rf "$STAGE"
put 755 "$PREFIX/bin" "$OUT/pmcdirect"
case $PACKAGES in
*cairo*) put 755 "$PREFIX/libexec/pmcdirect" "$OUT/pmcdirect-plot" ;;
esac
case $PACKAGES in
*libdw*) put 755 "$PREFIX/libexec/pmcdirect" "$OUT/pmcdirect-record" ;;
esac
put 644 "$PREFIX/include" include/*.h include/*.hpp include/*.F90
put 644 "$PREFIX/include/pmcdirect" include/pmcdirect/*.h
put 644 "$PREFIX/include/pmcdirect/markers" include/pmcdirect/markers/*.h
put 644 "$PREFIX/include/uapi" include/uapi/*.h
install -D -m 644 tools/completion.bash "$STAGE$PREFIX/share/bash-completion/completions/pmcdirect"

put 644 "$LIBDIR" "$OUT/libpmcdirect.a"
put 755 "$LIBDIR" "$OUT/libpmcdirect.so.1"
ln -s libpmcdirect.so.1 "$STAGE$LIBDIR/libpmcdirect.so"
mkdir "$STAGE$LIBDIR/pkgconfig"
cat >"$STAGE$LIBDIR/pkgconfig/pmcdirect.pc" <<EOF
prefix=$PREFIX
libdir=$LIBDIR

Name: pmcdirect
Description: Direct reads of the CPU's performance counters
Version: $VERSION
Cflags: -I\${prefix}/include
# Without -z now, the first call of a function looks it up, inside what is being counted.
Libs: -L\${libdir}$rpath -lpmcdirect -Wl,-z,now
Libs.private: $LIBS
EOF

# Makefiles often have -llikwid or -lpapi written into them. These linker scripts answer to those,
# and as their names end in .a, they do so in a static link too.
mkdir -p "$STAGE$LIBDIR/pmcdirect/markers"
for name in likwid papi; do
	echo 'INPUT(-lpmcdirect)' >"$STAGE$LIBDIR/pmcdirect/markers/lib$name.a"
done
describe_addition markers "The markers of likwid and PAPI, as regions of pmcdirect" \
	"-I\${prefix}/include/pmcdirect/markers" "-L\${libdir}/pmcdirect/markers"

if [ -n "$FORTRAN" ]; then
	folder=pmcdirect/gfortran
	put 644 "$LIBDIR/$folder" "$FORTRAN/pmcdirect.mod" "$FORTRAN/libpmcdirect_fortran.a"
	describe_addition fortran "The regions of pmcdirect, for gfortran" \
		"-I\${libdir}/$folder" "-L\${libdir}/$folder -lpmcdirect_fortran"
fi

mkdir -p "$STAGE$LIBDIR/cmake/pmcdirect"
for file in install/*.cmake; do
	sed -e "s|@VERSION@|$VERSION|" \
		-e "s|@INCLUDE@|$(realpath -ms --relative-to="$LIBDIR" "$PREFIX/include")|" \
		"$file" >"$STAGE$LIBDIR/cmake/pmcdirect/${file#install/}"
done

for page in man/*; do
	section=${page##*.}
	put 644 "$PREFIX/share/man/man$section" "$page"
	sed -n 's/^\.Nm \(pmcd_[a-z_]*\).*/\1/p' "$page" | while read -r name; do
		alias=$STAGE$PREFIX/share/man/man$section/$name.$section
		[ -e "$alias" ] || ln -s "${page#man/}" "$alias"
	done
done

[ "${1-}" != library ] || exit 0
put 644 "$system/udev/rules.d" install/60-pmcdirect.rules
mkdir "$STAGE$system/modules-load.d"
echo pmcdirect >"$STAGE$system/modules-load.d/pmcdirect.conf"
# Without this, dracut copies the module and its parameters into the initramfs, where they go stale.
mkdir -p "$STAGE$dracut/dracut.conf.d"
echo 'omit_drivers+=" pmcdirect "' >"$STAGE$dracut/dracut.conf.d/pmcdirect.conf"

source=/usr/src/pmcdirect-$VERSION
find common kmod include/*/ ! -path '*/markers/*' -name '*.[ch]' -o -name Kbuild |
	while read -r file; do
		install -D -m 644 "$file" "$STAGE$source/$file"
	done
put 755 "$source/install" install/clang-for-gcc.sh install/dkms.sh install/foreign-headers.sh \
	install/kbuild.sh install/kernel-api.sh install/supported.sh install/system.sh
sed "s/#MODULE_VERSION#/$VERSION/" dkms.conf >"$STAGE$source/dkms.conf"
