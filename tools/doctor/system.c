// SPDX-License-Identifier: MIT
/* What pmcdirect doctor can tell from the system's own files, without root or the module. */
#include <stdio.h>
#include <string.h>

#include "access/persist.h"
#include "base/files.h"
#include "base/util.h"
#include "doctor/build_tools.h"
#include "doctor/findings.h"
#include "doctor/system.h"

#define CPUINFO		"/proc/cpuinfo"

/* Returns whether the module can support this kind of CPU. */
bool check_cpu(void)
{
	static const struct {
		const char *field;
		const char *value;
		const char *name;
	} others[] = {
		{ "CPU part",		"0xb36",	"an ARM1136" },
		{ "CPU part",		"0xb02",	"an ARM11 MPCore" },
		{ "CPU implementer",	"0x61",		"one of Apple's" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (strcmp(field_of(CPUINFO, others[i].field), others[i].value))
			continue;
		report(PROBLEM, "unsupported_cpu", NULL, "the core is %s, with counters of a kind "
		       "that the module does not support: count through perf, or on another machine",
		       others[i].name);
		return false;
	}
	return true;
}

/* Looks for other modules that program the counters without telling perf or us. */
void check_rivals(void)
{
	static const char * const rivals[] = {
		"enable_arm_pmu", "enable_ccr", "enable_ccnt", "enableccnt", "armpmu",
		"pmu_el0_cycle_counter", "pmu_enable", "nb", "pfc",
	};
	char remedy[64];

	for (size_t i = 0; i < ARRAY_SIZE(rivals); i++) {
		if (!*field_of("/proc/modules", rivals[i]))
			continue;
		snprintf(remedy, sizeof(remedy), "sudo rmmod %s", rivals[i]);
		report(NOTE, "rival_module", remedy, "the module %s also programs the counters, "
		       "and can spoil counts; 'pmcdirect enable' does what such modules do",
		       rivals[i]);
	}
}

void explain_no_pmu(const char *words)
{
	report(PROBLEM, "no_pmu", NULL, "%s. For QEMU that is '-enable-kvm -cpu host', and for "
	       "libvirt the CPU mode host-passthrough; in a cloud, choose a bare-metal machine",
	       words);
}

static void check_signing(void)
{
	const char *lockdown;

	if (*first_line("/sys/module/module/parameters/sig_enforce") != 'Y') {
		lockdown = first_line("/sys/kernel/security/lockdown");
		if (!*lockdown || strstr(lockdown, "[none]"))
			return;
	}
	report(PROBLEM, "signature", system_is_like("ubuntu") ?
	       "sudo mokutil --import /var/lib/shim-signed/mok/MOK.der && sudo reboot" :
	       "sudo mokutil --import /var/lib/dkms/mok.pub && sudo reboot",
	       "this kernel takes only signed modules, and says \"Key was rejected by service\" "
	       "unless the key that DKMS signs with is enrolled");
}

static bool is_installed_in(const char *directory)
{
	static const char * const places[] = { "", "*/", "*/*/" };
	char pattern[320];

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		snprintf(pattern, sizeof(pattern), "%s%spmcdirect.ko*", directory, places[i]);
		if (exists(pattern))
			return true;
	}
	return false;
}

void explain_no_module(void)
{
	if (!kernel_takes_modules())
		return;
	if (strstr(field_of(CPUINFO, "flags"), " hypervisor") &&
	    !exists("/sys/bus/event_source/devices/cpu*"))
		explain_no_pmu("this virtual machine seems to have no counters: ask the host to "
			       "pass the PMU through");
	check_signing();

	if (is_installed_in(in_modules(""))) {
		report(PROBLEM, "not_loaded", "sudo modprobe pmcdirect",
		       "the module is not loaded");
		if (is_persistent())
			report(NOTE, "open_access_saved", "sudo pmcdirect disable --persist",
			       "the module will not load if the saved open access cannot be turned on");
		return;
	}
	check_build_tools();
	if (is_installed_in("/lib/modules/*/"))
		report(PROBLEM, "other_kernel", "sudo dkms autoinstall && sudo modprobe pmcdirect",
		       "the module was built for another kernel than Linux %s", release());
	else
		report(PROBLEM, "not_installed", "sudo make install",
		       "the module is not installed: run this in pmcdirect's source");
}
