// SPDX-License-Identifier: MIT
/* Opens the device, unless perf is to count in the module's place. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <uapi/pmcdirect.h>

#include "common/span.h"
#include "lib/base/base.h"

static const struct {
	int code;
	const char *remedy;
} obstacles[] = {
	[MODULE_IS_MISSING] = {
		ENOENT, "load the module with 'sudo modprobe pmcdirect' (there is no " PMCD_DEVICE
		"; 'pmcdirect doctor' tells why)" },
	[MODULE_IS_CLOSED] = {
		EACCES, "get permission to open " PMCD_DEVICE " with 'sudo usermod -aG pmcdirect "
		"$USER', and log in again" },
	[MODULE_IS_KEPT_OUT] = { EPERM, "start the container with --device " PMCD_DEVICE },
	[MODULE_IS_UNWANTED] = { EOPNOTSUPP, "unset PMCDIRECT_BACKEND to use the module" },
	[MODULE_LACKS_TRACEPOINTS] = {
		EOPNOTSUPP,
		"build the kernel with tracepoints, which " TRACEPOINT_OPTIONS " give" },
	[MODULE_IS_UNFIT] = { EOPNOTSUPP, "ask for less" },
};

const char *pmcd_how_to_get_module(enum pmcd_why_not_module why_not)
{
	return obstacles[why_not].remedy;
}

int pmcd_errno_without_module(enum pmcd_why_not_module why_not)
{
	return obstacles[why_not].code;
}

int pmcd_fail_for_module(enum pmcd_why_not_module why_not, const char *what)
{
	return pmcd_fail(obstacles[why_not].code, "%s; this needs the module: %s", what,
			 obstacles[why_not].remedy);
}

static struct pmcd_span chosen_backend(void)
{
	const char *text = pmcd_getenv("PMCDIRECT_BACKEND") ?: "";

	return pmcd_span_trim(text, strlen(text));
}

bool pmcd_backend_is_chosen(void)
{
	return chosen_backend().length;
}

/* After a success, either *@fd is the device, or it is -1 and *@why_not says why. */
int pmcd_choose_backend(int *fd, enum pmcd_why_not_module *why_not)
{
	struct pmcd_span wanted = chosen_backend();

	*fd = -1;
	*why_not = MODULE_IS_UNWANTED;
	if (wanted.length && pmcd_span_is(wanted, "perf"))
		return 0;
	if (wanted.length && !pmcd_span_is(wanted, "module"))
		return pmcd_fail(EINVAL, "PMCDIRECT_BACKEND is '%.40s': set it to module or perf, "
				 "or unset it",
				 wanted.text);

	*fd = open(PMCD_DEVICE, O_RDONLY | O_CLOEXEC);
	if (*fd >= 0)
		*why_not = MODULE_IS_USABLE;
	else if (errno == ENOENT || errno == ENODEV || errno == ENXIO)
		*why_not = MODULE_IS_MISSING;
	else if (errno == EACCES || errno == EPERM)
		*why_not = errno == EACCES ? MODULE_IS_CLOSED : MODULE_IS_KEPT_OUT;
	else if (errno == EMFILE)
		return pmcd_fail_with(EMFILE, pmcd_no_descriptors);
	else
		return pmcd_fail(errno, "cannot open " PMCD_DEVICE ": %s", strerror(errno));
	return *why_not && wanted.length ?
	       pmcd_fail_for_module(*why_not, "PMCDIRECT_BACKEND forbids perf") : 0;
}
