#!/bin/sh
# SPDX-License-Identifier: MIT
# sparse, without the one option that it cannot parse: RISC-V's -march.
for word; do
	shift
	case $word in
	-march=rv*) ;;
	*) set -- "$@" "$word" ;;
	esac
done
exec sparse "$@"
