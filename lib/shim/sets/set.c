// SPDX-License-Identifier: MIT
/* Opens and closes a set. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "common/span.h"
#include "common/x86_event_select.h"
#include "lib/base/cgroup.h"
#include "lib/base/error.h"
#include "lib/base/sized.h"
#include "lib/base/util.h"
#include "lib/shim/device/descriptor.h"
#include "lib/shim/device/handle.h"
#include "lib/shim/device/open.h"
#include "lib/shim/device/refusal.h"
#include "lib/shim/names/cpu_list.h"
#include "lib/shim/names/events.h"
#include "lib/shim/sets/token.h"

#ifdef __arm__
#define READER_FLAGS	PMCD_READER_32_BITS
#else
#define READER_FLAGS	0
#endif

#ifdef X86_ANY_THREAD
#define ACCESS_IS_BY_PROCESS	true
#else
#define ACCESS_IS_BY_PROCESS	false
#endif

#define OPTIONS_V1_SIZE	(offsetof(struct pmcd_options, cpus) + sizeof(const char *))

#pragma weak pmcd_set_token

_Static_assert(sizeof(struct pmcd_handle) <= 4096, "it must fit into the smallest page");
_Static_assert(offsetof(struct pmcd_handle, windows_prepared) + sizeof(uint64_t) ==
	       sizeof(struct pmcd_handle), "inline code looks for it just before the page");

static int copy_options(struct pmcd_options *to, const struct pmcd_options *from)
{
	int err = pmcd_copy_sized(to, sizeof(*to), from, OPTIONS_V1_SIZE, "pmcd_options");

	if (err)
		return err;
	if (to->flags & ~(PMCD_EXCLUSIVE | PMCD_CHILDREN | PMCD_FROM_EXEC) || to->reserved)
		return pmcd_fail(EINVAL, "options.flags or options.reserved has unknown bits: "
				 "zero the structure before filling it in");
	if (to->scope > PMCD_SCOPE_PROCESS)
		return pmcd_fail(EINVAL, "options.scope is %u: use PMCD_SCOPE_THREAD, "
				 "PMCD_SCOPE_CPUS or PMCD_SCOPE_PROCESS",
				 to->scope);
	if (to->flags & (PMCD_CHILDREN | PMCD_FROM_EXEC) && to->scope != PMCD_SCOPE_PROCESS)
		return pmcd_fail(EINVAL, "only a process has children, or execs: use PMCD_CHILDREN "
				 "and PMCD_FROM_EXEC with PMCD_SCOPE_PROCESS");
	return 0;
}

/* Threads may be bound elsewhere than the caller, as OpenMP's are. */
static bool wants_extra_cpus(const struct pmcd_options *options)
{
	return options->scope == PMCD_SCOPE_PROCESS && !options->cpus &&
	       !(options->flags & PMCD_EXCLUSIVE);
}

static bool is_all(const char *list)
{
	return pmcd_span_is(pmcd_span_trim(list, strlen(list)), "all");
}

/* Fills in the part of @config that is about CPUs. */
static int choose_cpus(const struct pmcd_options *options, uint8_t *mask,
		       struct pmcd_config *config)
{
	bool all = options->cpus && is_all(options->cpus);
	const char *list = options->cpus;
	char allowed[MAX_CPUS / 2];

	if (all && options->scope == PMCD_SCOPE_CPUS)
		return 0;
	if ((all || wants_extra_cpus(options)) && pmcd_allowed_cpus(allowed, sizeof(allowed))) {
		list = allowed;
		config->flags |= all ? 0 : PMCD_EXTRA_CPUS;
	} else if (all) {
		return pmcd_fail(EINVAL, "without /sys there is no telling which CPUs \"all\" are: "
				 "mount it, or name them by number");
	}
	if (!list)
		return 0;

	config->cpus = (uintptr_t)mask;
	config->cpus_size = MAX_CPUS / 8;
	return pmcd_parse_cpus(list, mask);
}

static int ask_to_configure(const struct pmcd_handle *handle, struct pmcd_config *config)
{
	if (!ioctl(handle->fd, PMCD_IOC_CONFIGURE, config))
		return 0;
	if (!(config->flags & PMCD_EXTRA_CPUS))
		return pmcd_explain_refusal(errno, handle, config);

	/* The extra CPUs are never the cause, unless the module is too old to know of them. */
	config->flags &= ~PMCD_EXTRA_CPUS;
	config->cpus_size = 0;
	if (errno == EINVAL && !config->refusal.reason)
		return ask_to_configure(handle, config);
	return pmcd_explain_refusal(errno, handle, config);
}

/* On failure the caller closes @handle->fd. */
static int configure(struct pmcd_handle *handle, const char *events,
		     const struct pmcd_options *given, uint32_t more_flags)
{
	struct pmcd_config config = { .size = sizeof(config) };
	struct pmcd_options options;
	uint8_t cpus[MAX_CPUS / 8];
	int err;

	err = copy_options(&options, given) ?: pmcd_parse_events(events, &handle->events) ?:
	      choose_cpus(&options, cpus, &config);
	if (err)
		return err;

	handle->scope = options.scope;
	handle->opener = pmcd__thread();
	handle->fd = pmcd_open_device();
	if (handle->fd < 0)
		return handle->fd;

	config.flags |= options.flags | more_flags;
	config.scope = options.scope;
	config.nr_events = handle->events.count;
	config.events = (uintptr_t)handle->events.events;
	config.reader = handle->opener;
	config.table = pmcd__place(0);
	config.stride = pmcd__place(1) - config.table;
	err = ask_to_configure(handle, &config);
	handle->properties = config.properties;
	return err;
}

int pmcd_check(const char *events, const struct pmcd_options *options)
{
	struct pmcd_handle handle = { .fd = -1 };
	int err = configure(&handle, events, options, PMCD_CHECK_ONLY);

	if (handle.fd >= 0)
		close(handle.fd);
	return err;
}

static int fail_to_map(void)
{
	int code = errno;
	struct rlimit space;

	if (code == EAGAIN)
		return pmcd_fail(code, "cannot map memory for the set, as the program has locked "
				 "all that it may: raise 'ulimit -l'");
	getrlimit(RLIMIT_AS, &space);
	return pmcd_fail(code, "cannot map memory for the set: %s; close other sets, or raise %s",
			 strerror(code),
			 space.rlim_cur == RLIM_INFINITY ? "vm.max_map_count" : "'ulimit -v'");
}

static void unmap(char *page)
{
	size_t page_size = sysconf(_SC_PAGESIZE);

	munmap(page - page_size, 2 * page_size);
}

int pmcd_open(struct pmcd **set, const char *events, const struct pmcd_options *options)
{
	size_t page_size = sysconf(_SC_PAGESIZE);
	struct pmcd_handle *handle;
	char *memory, *page;
	int err;

	if (!set)
		return pmcd_fail(EINVAL, "there is nowhere to put the set: pass the address of a "
				 "struct pmcd *");
	*set = NULL;

	memory = mmap(NULL, 2 * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	if (memory == MAP_FAILED)
		return fail_to_map();
	page = memory + page_size;
	handle = (struct pmcd_handle *)page - 1;
	handle->fd = -1;

	/* Populated, so that the first measurement contains no page fault. */
	err = configure(handle, events, options, READER_FLAGS);
	if (!err && mmap(page, page_size, PROT_READ, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
			 handle->fd, 0) == MAP_FAILED)
		err = fail_to_map();

	if (err) {
		if (handle->fd >= 0)
			close(handle->fd);
		unmap(page);
		return err;
	}

	*set = (struct pmcd *)page;
	handle->id = pmcd__page(*set)->marks.set;
	handle->windows_prepared = ACCESS_IS_BY_PROCESS;
	if (pmcd_set_token)
		pmcd_set_token(handle->opener);
	/* Now, and not first in a signal handler: see error.c. */
	pmcd_error();
	return 0;
}

void pmcd_close(struct pmcd *set)
{
	if (!set)
		return;
	/* A forked child may keep the file open. */
	pmcd_ioctl_on_set(set, PMCD_IOC_END);
	if (pmcd_has_descriptor(set))
		close(handle_of(set)->fd);
	unmap((char *)set);
}

unsigned int pmcd_nr_events(const struct pmcd *set)
{
	return handle_of(set)->events.count;
}

const char *pmcd_event_name(const struct pmcd *set, unsigned int index)
{
	return index < pmcd_nr_events(set) ? handle_of(set)->events.names[index] : NULL;
}

const char *pmcd_event_label(const struct pmcd *set, unsigned int index)
{
	return index < pmcd_nr_events(set) ? handle_of(set)->events.labels[index] : NULL;
}
