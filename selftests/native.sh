#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs the selftests that are safe on a real machine, and writes a report for a bug.
# Usage: native.sh INSTALLED-KSELFTEST-TREE REPORT
set -u
tree=$1 report=$2

fail() {
	echo "$*" >&2
	exit 2
}

[ -e /dev/pmcdirect ] || fail "The module is not loaded: run 'sudo make install'."
[ "$(id -u)" -eq 0 ] || fail "These tests change users and settings: run them with sudo."
[ "$(nproc)" -ge 2 ] || fail "These tests need CPUs 0 and 1."
output=$(mktemp) || exit
trap 'rm -f "$output"' EXIT

describe() {
	uname -srvm
	grep -E '^(vendor_id|cpu family|model|model name|CPU implementer|CPU part)[[:space:]]*:' \
		/proc/cpuinfo | sort -u
	grep -qw hypervisor /proc/cpuinfo && echo "in a virtual machine"
	echo "$(nproc) CPUs"
	for setting in /proc/sys/kernel/nmi_watchdog /proc/sys/kernel/perf_user_access \
		/sys/bus/event_source/devices/cpu*/rdpmc; do
		[ -e "$setting" ] && echo "$setting: $(cat "$setting")"
	done
}

# The runner exits with 0 even if tests fail, and calls a program that skips "ok".
summarize() {
	passed=$(grep -c '^# ok [^#]*$' "$output")
	grep -E '^(not )?ok ' "$output"
	grep -Ev '^(not )?ok |^# ok [^#]*$|^# # +(RUN|OK|Starting|PASSED:|Totals:) |TAP|1\.\.|^# (timeout|selftests)' \
		"$output" | head -n 200
	echo
	dmesg | grep -Ei 'pmcdirect|PMU driver|perfevents' | tail -n 10
	echo "$passed cases passed, $(grep -c '^not ok ' "$output") programs failed," \
		"$(grep -c '^\(# \)\?ok .*# SKIP' "$output") skipped"
}

"$tree/run_kselftest.sh" 2>&1 | tee "$output" | grep -E '^(not )?ok ' >&2
{
	describe
	echo
	summarize
} >"$report"

tail -n 1 "$report"
echo "The report is in $report."
tail -n 1 "$report" | grep -q '^[1-9][0-9]* cases passed, 0 programs failed'
