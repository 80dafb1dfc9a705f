#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs the selftests that are safe on a real machine, and writes a report for a bug.
# Usage: native.sh DIRECTORY-WITH-PROGRAMS REPORT
set -u
programs=$1 report=$2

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

# The others unload the module, suspend the machine, or expect an emulator's counts.
run_all() {
	for program in abi names scopes misuse rights sharing exclusive beside_perf; do
		"$programs/$program" >"$output" 2>&1
		status=$?
		good=$(grep -c '^ok [^#]*$' "$output")
		bad=$(grep -c '^not ok\|^ok .*# SKIP' "$output")
		[ "$status" -ne 0 ] && [ "$bad" -eq 0 ] && bad=1
		passed=$((passed + good)) failed=$((failed + bad))
		echo "$program: $good of $((good + bad)) cases pass"
		[ "$bad" -eq 0 ] || grep -Ev '^ok [^#]*$|^# +(RUN|OK) |^TAP|^1\.\.' "$output" | head -n 30
	done
}

passed=0 failed=0
{
	describe
	echo
	run_all
	echo
	dmesg | grep -Ei 'pmcdirect|PMU driver|perfevents' | tail -n 10
	echo "$passed passed, $failed failed"
} | tee "$report"

echo "The report is in $report."
tail -n 1 "$report" | grep -q '^[1-9][0-9]* passed, 0 failed$'
