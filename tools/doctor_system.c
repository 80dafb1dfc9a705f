// SPDX-License-Identifier: MIT
/* What pmcdirect doctor can tell from the system's own files, without root. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "doctor.h"

#define CPUINFO		"/proc/cpuinfo"
#define OLDEST_MAJOR	5
#define OLDEST_MINOR	10
#define SAME_RELEASE	"\"$(uname -r)\""

static bool exists(const char *pattern)
{
	glob_t found;

	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return false;
	globfree(&found);
	return true;
}

static const char *release(void)
{
	static char text[128];

	snprintf(text, sizeof(text), "%.127s", first_line("/proc/sys/kernel/osrelease"));
	return text;
}

/* A path in the running kernel's directory of modules, good until the next. */
static const char *in_modules(const char *name)
{
	static char path[256];

	snprintf(path, sizeof(path), "/lib/modules/%s/%s", release(), name);
	return path;
}

static bool is_raspberry_pi(void)
{
	return strstr(first_line("/proc/device-tree/model"), "Raspberry Pi");
}

/* Returns whether it is of a kind that can be supported. */
bool check_cpu(void)
{
	static const struct {
		const char *field;
		const char *value;
		const char *name;
	} others[] = {
		{ "CPU part",		"0xb76",	"an ARM1176 (Pi 1, Pi Zero)" },
		{ "CPU part",		"0xc08",	"a Cortex-A8" },
		{ "CPU part",		"0xc09",	"a Cortex-A9" },
		{ "CPU implementer",	"0x61",		"one of Apple's" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (strcmp(field_of(CPUINFO, others[i].field), others[i].value))
			continue;
		report(PROBLEM, "unsupported_cpu", NULL, "the core is %s, with counters of a kind "
		       "that pmcdirect does not support: use perf, or another machine",
		       others[i].name);
		return false;
	}
	return true;
}

/* These set the counters up behind everyone's back. */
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

static bool kernel_takes_modules(void)
{
	unsigned long major, minor;
	char *rest;

	major = strtoul(release(), &rest, 10);
	minor = *rest ? strtoul(rest + 1, NULL, 10) : 0;

	if (strcasestr(release(), "microsoft"))
		report(PROBLEM, "wsl", NULL, "this is WSL, whose kernel comes without the headers "
		       "that outside modules need: use Linux on the machine itself");
	else if (access("/proc/modules", F_OK))
		report(PROBLEM, "no_modules", NULL, "this kernel takes no modules: boot your "
		       "distribution's own");
	else if (*first_line("/proc/sys/kernel/modules_disabled") == '1')
		report(PROBLEM, "modules_disabled",
		       "echo pmcdirect | sudo tee /etc/modules-load.d/pmcdirect.conf && "
		       "sudo reboot",
		       "no module can be loaded until the next boot (kernel.modules_disabled)");
	/* Red Hat's kernels are much newer than their numbers. */
	else if ((major < OLDEST_MAJOR || (major == OLDEST_MAJOR && minor < OLDEST_MINOR)) &&
		 !strstr(release(), ".el"))
		report(PROBLEM, "old_kernel", NULL, "Linux %s is too old: install %d.%d or later",
		       release(), OLDEST_MAJOR, OLDEST_MINOR);
	else
		return true;
	return false;
}

static bool is_like(const char *distribution)
{
	return strstr(field_of("/etc/os-release", "ID"), distribution) ||
	       strstr(field_of("/etc/os-release", "ID_LIKE"), distribution);
}

static const char *headers_command(void)
{
	if (is_like("fedora") || is_like("rhel"))
		return "sudo dnf install kernel-devel-" SAME_RELEASE;
	if (is_like("arch"))
		return "sudo pacman -S linux-headers";
	if (is_like("suse"))
		return "sudo zypper install kernel-default-devel";
	return "sudo apt install linux-headers-" SAME_RELEASE;
}

static void check_headers(void)
{
	char *theirs;

	if (access(in_modules("build/Makefile"), F_OK)) {
		report(PROBLEM, "no_headers", headers_command(),
		       "there are no headers for Linux %s%s", release(),
		       exists("/lib/modules/*/build/Makefile") ?
		       ", only for another: if an upgrade brought that one, reboot" : "");
		return;
	}
	theirs = must(strdup(field_of(in_modules("build/include/generated/utsrelease.h"),
				      "#define UTS_RELEASE")));
	if (strcmp(theirs, release()))
		report(PROBLEM, "wrong_headers", headers_command(),
		       "the headers in %s are not those of the running kernel, but of '%s'",
		       in_modules("build"), theirs);
	free(theirs);
}

static void check_compiler(void)
{
	struct utsname kernel;

	/* armv8l is what a 64-bit kernel calls itself under linux32. */
	if (sizeof(long) > 4 || uname(&kernel) ||
	    (strcmp(kernel.machine, "aarch64") && strcmp(kernel.machine, "armv8l")) ||
	    exists("/usr/bin/aarch64-linux-gnu-gcc*"))
		return;
	if (is_raspberry_pi() && !strstr(first_line("/proc/device-tree/model"), "Pi 5"))
		report(PROBLEM, "mixed_system",
		       "echo arm_64bit=0 | sudo tee -a /boot/firmware/config.txt && sudo reboot",
		       "this 32-bit system's compiler cannot build for its 64-bit kernel: boot the "
		       "32-bit one, or install the 64-bit system");
	else
		report(PROBLEM, "mixed_system", NULL,
		       "this 32-bit system's compiler cannot build for its 64-bit kernel: build "
		       "the module elsewhere, with 'make module ARCH=arm64 "
		       "CROSS_COMPILE=aarch64-linux-gnu- KDIR=...', or install the 64-bit system");
}

static void check_signing(void)
{
	const char *lockdown;

	if (*first_line("/sys/module/module/parameters/sig_enforce") != 'Y') {
		lockdown = first_line("/sys/kernel/security/lockdown");
		if (!*lockdown || strstr(lockdown, "[none]"))
			return;
	}
	report(PROBLEM, "signature", is_like("ubuntu") ?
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
		return;
	}
	check_headers();
	check_compiler();
	if (is_installed_in("/lib/modules/*/"))
		report(PROBLEM, "other_kernel", "sudo dkms autoinstall && sudo modprobe pmcdirect",
		       "the module was built for another kernel than Linux %s", release());
	else
		report(PROBLEM, "not_installed",
		       "make && sudo insmod build/native/kmod/pmcdirect.ko",
		       "the module is not installed: do that in pmcdirect's source");
}
