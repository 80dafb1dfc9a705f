// SPDX-License-Identifier: MIT
/* What keeps the module from being built, and what each distribution calls the remedy. */
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/files.h"
#include "base/util.h"
#include "doctor/build_tools.h"
#include "doctor/findings.h"

#ifdef __riscv
#define OLDEST_MAJOR	6
#define OLDEST_MINOR	1
#else
#define OLDEST_MAJOR	5
#define OLDEST_MINOR	10
#endif

#define SAME_RELEASE	"\"$(uname -r)\""

/* The result lasts until the next call. */
static __attribute__((format(printf, 1, 2))) const char *printed(const char *format, ...)
{
	static char text[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return text;
}

static bool is_red_hat(void)
{
	return system_is_like("fedora") || system_is_like("rhel");
}

/* The 64-bit edition calls itself Debian, and only /etc/rpi-issue gives it away. */
static bool is_raspberry_pi_os(void)
{
	return system_is_like("raspbian") || exists("/etc/rpi-issue");
}

static const char *installer(void)
{
	if (is_red_hat())
		return "sudo dnf install";
	if (system_is_like("suse"))
		return "sudo zypper install";
	return system_is_like("arch") ? "sudo pacman -S" : "sudo apt install";
}

static const char *headers_package(void)
{
	if (is_red_hat())
		return "kernel-devel-" SAME_RELEASE;
	if (system_is_like("suse"))
		return "kernel-default-devel";
	/* Arch has several kernels. Each names its package in the file pkgbase. */
	if (system_is_like("arch"))
		return exists(in_modules("pkgbase")) ?
		       "\"$(cat /lib/modules/\"$(uname -r)\"/pkgbase)\"-headers" : "linux-headers";
	/* Only the Pi's newer kernels, with "-rpi-" in their names, are packaged like Debian's. */
	if (is_raspberry_pi_os() && !strstr(release(), "-rpi-"))
		return "raspberrypi-kernel-headers";
	return "linux-headers-" SAME_RELEASE;
}

static const char *newer_kernel_command(void)
{
	if (is_red_hat())
		return "sudo dnf upgrade kernel";
	if (system_is_like("suse"))
		return "sudo zypper update kernel-default";
	if (system_is_like("arch"))
		return "sudo pacman -Syu linux";
	if (system_is_like("ubuntu"))
		return "sudo apt install linux-generic-hwe-\"$(lsb_release -rs)\"";
	return "sudo apt update && sudo apt full-upgrade";
}

static bool is_32_bit_x86(void)
{
	struct utsname kernel;

	return !uname(&kernel) && !fnmatch("i?86", kernel.machine, 0);
}

bool kernel_takes_modules(void)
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
	else if (is_32_bit_x86())
		report(PROBLEM, "unsupported_machine", "sudo make install-library",
		       "the module is not for 32-bit x86 kernels: count through perf");
	else if (major < OLDEST_MAJOR || (major == OLDEST_MAJOR && minor < OLDEST_MINOR))
		report(PROBLEM, "old_kernel", newer_kernel_command(),
		       "Linux %s is too old: install %d.%d or later, and reboot. If your "
		       "distribution's release has none, upgrade to its next, or count through perf",
		       release(), OLDEST_MAJOR, OLDEST_MINOR);
	else
		return true;
	return false;
}

static void check_headers(const char *remedy)
{
	char *theirs;

	if (access(in_modules("build/Makefile"), F_OK)) {
		report(PROBLEM, "no_headers", remedy, "there are no headers for Linux %s%s",
		       release(), exists("/lib/modules/*/build/Makefile") ?
		       ", only for another: if an upgrade brought that one, reboot" : "");
		return;
	}
	theirs = must(strdup(field_of(in_modules("build/include/generated/utsrelease.h"),
				      "#define UTS_RELEASE")));
	if (strcmp(theirs, release()))
		report(PROBLEM, "wrong_headers", remedy,
		       "the headers in %s are not those of the running kernel, but of '%s'",
		       in_modules("build"), theirs);
	free(theirs);
}

static bool lacks_64_bit_compiler(void)
{
	struct utsname kernel;

	/* armv8l is what a 64-bit kernel calls itself under linux32. */
	return sizeof(long) == 4 && !uname(&kernel) &&
	       (!strcmp(kernel.machine, "aarch64") || !strcmp(kernel.machine, "armv8l")) &&
	       !exists("/usr/bin/aarch64-linux-gnu-gcc*");
}

static bool has_clang(void)
{
	return exists("/usr/bin/clang") && exists("/usr/bin/ld.lld") && exists("/usr/bin/llvm-nm");
}

void check_build_tools(void)
{
	if (!lacks_64_bit_compiler())
		check_headers(printed("%s %s", installer(), headers_package()));
	else if (access(in_modules("build/Makefile"), F_OK) || has_clang())
		check_headers("sudo install/foreign-headers.sh");
	else
		report(PROBLEM, "mixed_system", printed("%s clang lld llvm", installer()),
		       "this 32-bit system's gcc cannot build for its 64-bit kernel, but clang can");
}

void check_dkms(void)
{
	if (exists("/usr/*bin/dkms") || exists("/usr/local/*bin/dkms"))
		return;
	report(PROBLEM, "no_dkms", printed("%s dkms", installer()), "DKMS is not installed%s",
	       system_is_like("rhel") ? "; it is in the repository EPEL" : "");
}
