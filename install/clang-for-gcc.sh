#!/bin/sh
# SPDX-License-Identifier: MIT
# Compiles with clang for a kernel that gcc has built, and whose Makefile passes gcc's options.
# It drops only options that do not change what the code means. clang reports any other that it lacks.
for option; do
	shift
	case $option in
	-fconserve-stack | -fno-allow-store-data-races | -fno-inline-functions-called-once) ;;
	-fno-var-tracking* | -femit-struct-debug-* | -fdiagnostics-show-context*) ;;
	-fzero-init-padding-bits=*) ;;
	-fmin-function-alignment=*) set -- "$@" "-falign-functions=${option#*=}" ;;
	*) set -- "$@" "$option" ;;
	esac
done
exec "${CLANG:-clang}" --target=aarch64-linux-gnu "$@" -Wno-unknown-warning-option \
	-Wno-unused-command-line-argument -Wno-gnu -Wno-format-invalid-specifier
