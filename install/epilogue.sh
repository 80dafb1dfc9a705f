#!/bin/sh
# SPDX-License-Identifier: MIT
# Ends an installation. Says what was left out and why, and which variables the user has to set.
#
#   epilogue.sh [WHY THE MODULE IS LEFT OUT]
set -eu

linker_finds_it() {
	case :${LD_LIBRARY_PATH-}: in *:"$LIBDIR":*) return ;; esac
	[ "$PREFIX" = /usr ] || /sbin/ldconfig -NXv 2>/dev/null | grep -q "^$LIBDIR:"
}

echo
echo "pmcdirect $VERSION is installed in $DESTDIR$PREFIX."
[ $# = 0 ] || echo "Left out: the module, since $1. Without it, counting goes through perf."
case $PACKAGES in
*cairo*) ;;
*jansson*) echo "Left out: 'pmcdirect plot', since it was built without Cairo (libcairo2-dev)." ;;
*) echo "Left out: 'pmcdirect compare', 'report' and 'plot', since it was built without" \
	"Jansson and Cairo (pkgconf, libjansson-dev and libcairo2-dev)." ;;
esac
case $PACKAGES in
*libdw*) ;;
*) echo "Left out: 'pmcdirect record', since it was built without elfutils (pkgconf and libdw-dev)." ;;
esac
[ -n "$FORTRAN" ] || echo "Left out: pmcdirect.mod, since it was built without gfortran." \
	"A Fortran program can compile $PREFIX/include/pmcdirect.F90 itself."
# A staged tree is for another system, whose variables are not known here.
[ -z "$DESTDIR" ] || exit 0

exports=$(
	[ "$(command -v pmcdirect)" = "$PREFIX/bin/pmcdirect" ] ||
		echo "    export PATH=$PREFIX/bin:\$PATH"
	[ "$(pkg-config --variable=libdir pmcdirect 2>/dev/null)" = "$LIBDIR" ] ||
		echo "    export PKG_CONFIG_PATH=$LIBDIR/pkgconfig\${PKG_CONFIG_PATH:+:\$PKG_CONFIG_PATH}"
	linker_finds_it ||
		echo "    export LD_LIBRARY_PATH=$LIBDIR\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}" \
			"   # only for Python and dlopen()"
)
[ -z "$exports" ] || printf '%s\n' "Set these now, and in your shell's profile:" "$exports"

[ $# != 0 ] || echo "The module is loaded, and loads at every boot."
echo "Next, type:"
if [ $# = 0 ]; then
	echo "    sudo usermod -aG pmcdirect ${SUDO_USER:-\$USER}    # to count without root"
	echo "    newgrp pmcdirect    # or log in again"
fi
echo "    pmcdirect doctor"
if command -v pkg-config >/dev/null; then
	echo "    cc -O2 first.c \$(pkg-config --cflags --libs pmcdirect)"
else
	echo "    cc -O2 first.c -I$PREFIX/include $LIBDIR/libpmcdirect.a $LIBS"
fi
