// SPDX-License-Identifier: MIT
/* pmcdirect doctor: does counting work, and if not, what is to be typed? */
#include <err.h>
#include <errno.h>
#include <pmcdirect.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/command.h"
#include "base/files.h"
#include "base/options.h"
#include "base/util.h"
#include "doctor/build_tools.h"
#include "doctor/doctor.h"
#include "doctor/findings.h"
#include "doctor/full.h"
#include "doctor/kernel.h"
#include "doctor/perf.h"
#include "doctor/system.h"
#include "doctor/trial.h"

#define RELOAD_MODULE	"sudo rmmod pmcdirect && sudo modprobe pmcdirect"
#define REPORT		"pmcdirect-report.txt"
#define GROUP		"pmcdirect"
#define JOIN_GROUP	"sudo usermod -aG " GROUP " \"$USER\""

/* This reads /etc/group itself, because getgrnam() does not work in a static program. */
static void explain_no_permission(void)
{
	char *rest = must(strdup(field_of("/etc/group", GROUP))), *whole = rest;
	bool has_group = *rest;
	struct stat device;
	gid_t group;

	strsep(&rest, ":");
	group = rest ? strtoul(rest, NULL, 10) : 0;
	free(whole);

	if (stat(PMCD_DEVICE, &device) || !has_group || device.st_gid != group)
		report(PROBLEM, "no_group",
		       "sudo groupadd -f --system " GROUP " && "
		       "echo 'KERNEL==\"pmcdirect\", GROUP=\"" GROUP "\"' | "
		       "sudo tee /etc/udev/rules.d/60-pmcdirect.rules && "
		       "sudo udevadm trigger --name-match=pmcdirect && " JOIN_GROUP,
		       PMCD_DEVICE " is for root only; give it a group, and log in again");
	else
		report(PROBLEM, "not_in_group", JOIN_GROUP,
		       "you may not open " PMCD_DEVICE ": join its group, and log in again");
}

/* Returns whether the module's device answers. */
static bool check_device(void)
{
	struct pmcd_info info = { .size = sizeof(info) };
	int result = pmcd_get_info(PMCD_THIS_CPU, &info);

	if (!result)
		report(GOOD, "module", NULL, "pmcdirect %s is loaded, and finds counters (%s)",
		       first_line("/sys/module/pmcdirect/version"), info.pmu);
	else if (info.refusal.reason == PMCD_REASON_NO_PMU)
		explain_no_pmu(pmcd_error());
	else if (result == -EACCES)
		explain_no_permission();
	else if (access("/sys/module/pmcdirect", F_OK))
		explain_no_module();
	else if (info.refusal.reason)
		report(PROBLEM, "module", NULL, "%s", pmcd_error());
	else
		report(PROBLEM, "no_device", NULL, "the module is loaded, but its device cannot "
		       "be opened: in a container, start it with --device " PMCD_DEVICE);
	return !result;
}

/* Compares versions number by number, so that 0.9.0 is older than 0.10.0. */
static bool is_older(const char *version, const char *than)
{
	unsigned int ours[3] = { }, theirs[3] = { }, i = 0;

	if (sscanf(version, "%u.%u.%u", &ours[0], &ours[1], &ours[2]) < 1 ||
	    sscanf(than, "%u.%u.%u", &theirs[0], &theirs[1], &theirs[2]) < 1)
		return false;
	while (i < 2 && ours[i] == theirs[i])
		i++;
	return ours[i] < theirs[i];
}

static void check_version(void)
{
	const char *loaded = first_line("/sys/module/pmcdirect/version");

	if (is_older(loaded, pmcd_version()))
		report(NOTE, "reload_due", RELOAD_MODULE, "the loaded module is older than this "
		       "command, which is %s: they work together, but after an upgrade a reload is "
		       "due",
		       pmcd_version());
}

static void check_open_access(void)
{
	struct pmcd_open_access access = { .size = sizeof(access) };

	if (pmcd_get_open_access(&access))
		return;
	if (!access.flags)
		report(NOTE, "open_access_off", "sudo pmcdirect enable", "open access is off: a "
		       "program with a bare read of its own gets a signal, unless you turn it on%s",
		       PROGRAMS_WRITE ? "; one that writes PMCR also needs --writable" : "");
	else if (access.refusal.reason)
		report(NOTE, "open_access_displaced", "sudo pmcdirect enable",
		       "open access does not work on CPU %d", access.refusal.cpu);
	else if (access.flags & PMCD_OPEN_WRITABLE)
		report(NOTE, "open_access_writable", "sudo pmcdirect enable --writable",
		       "open access is writable: if a program has left the counters stopped, "
		       "enable it again");
	else if (PROGRAMS_WRITE)
		report(NOTE, "open_access_read_only", "sudo pmcdirect enable --writable",
		       "open access is read-only: a program that writes PMCR gets a signal, unless "
		       "you make it writable");
}

static void check_counting(bool full)
{
	struct pmcd_info info = { .size = sizeof(info) };
	int result = pmcd_get_info(PMCD_THIS_CPU, &info);
	bool perf_counts = false;

	check_rivals();
	if (!info.abi_version && !backend_is("module")) {
		perf_counts = check_perf(result ? NULL : &info);
		if (perf_counts && full)
			try_every_kind_of_core();
		if (backend_is("perf"))
			return;
		/*
		 * Stop the library from falling back to perf, so that it reports the module's
		 * errors.
		 */
		setenv(BACKEND, "module", true);
	}

	tolerate_problems(perf_counts);
	if (check_cpu() && check_device()) {
		check_version();
		check_open_access();
		count_everywhere();
		if (full)
			try_every_kind_of_core();
	}
	check_hook_and_assumptions();
}

static FILE *begin_report(const char *path)
{
	FILE *file = fopen(path, "we");

	if (!file)
		err(EXIT_FAILURE, "cannot write the report, so choose another place with "
		    "--output; %s",
		    path);
	/* The experiments fork, and a child would write any buffered text a second time. */
	setlinebuf(file);
	setlinebuf(stdout);
	copy_findings_to(file);
	return file;
}

static void end_report(FILE *file, const char *path, const char *verdict)
{
	fputs(verdict, file);
	if (ferror(file) | fclose(file))
		errx(EXIT_FAILURE, "could not write all of %s: choose another place with --output",
		     path);
	fprintf(stderr, "The report is in %s.\n", path);
}

static int doctor(int argc, char **argv)
{
	static const struct option options[] = {
		{ "build",	no_argument, NULL, 'B' },
		{ "install",	no_argument, NULL, 'I' },
		{ "full",	no_argument, NULL, 'F' },
		{ "output",	required_argument, NULL, 'o' },
		OPTION_JSON, OPTION_HELP, { }
	};
	bool build = false, install = false, full = false, json = false, works;
	const char *path = NULL, *verdict;
	FILE *file;
	int letter;

	while ((letter = next_option(argc, argv, "o:jh", options)) >= 0) {
		json |= letter == 'j';
		build |= letter == 'B' || letter == 'I';
		install |= letter == 'I';
		full |= letter == 'F';
		path = letter == 'o' ? optarg : path;
	}
	if ((full && build) || (path && !full))
		fail_usage("--output needs --full, which does not go with --build or --install");
	file = full ? begin_report(path ?: REPORT) : NULL;
	begin_findings(json);

	if (full)
		describe_machine();
	if (!build)
		check_counting(full);
	else if (kernel_takes_modules())
		check_build_tools();
	if (install)
		check_dkms();

	works = end_findings();
	verdict = works ? "Counting works.\n" : "Counting does not work.\n";
	if (!json && !build)
		fputs(verdict, stdout);
	if (full)
		end_report(file, path ?: REPORT, verdict);
	return works ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command doctor_command = {
	.name		= "doctor",
	.summary	= "find out whether counting works, and what to type if not",
	.help		=
		"Usage: pmcdirect doctor [--build|--install|--full [-o FILE]] [--json]\n"
		"\n"
		"Says whether the module or perf counts here, and prints the command that fixes\n"
		"whatever is in the way. Then it counts a known loop on every CPU. It needs no\n"
		"root, and changes nothing. Exits with 0 only if the CPU's counters can be used.\n"
		"\n"
		"      --build        only check that the module can be built for this kernel\n"
		"      --install      check the same, and also that DKMS is installed\n"
		"      --full         also count in every way on each kind of core, which takes\n"
		"                     under a minute, and write a report to attach to a bug\n"
		"  -o, --output=FILE  where that report goes (default: " REPORT ")\n"
		"  -j, --json         write one JSON object\n",
	.run		= doctor,
};
