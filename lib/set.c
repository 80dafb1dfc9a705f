// SPDX-License-Identifier: MIT
/* Opening and closing a set. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "internal.h"

#ifdef __arm__
#define READER_FLAGS	PMCD_READER_32_BITS
#else
#define READER_FLAGS	0
#endif

#define NO_TOKEN	UINT64_MAX
#define OPTIONS_V1_SIZE	(offsetof(struct pmcd_options, cpus) + sizeof(const char *))

/*
 * Stands for this thread in the pages of its sets. The thread pointer would not
 * do, since a new thread may get an old one's. It is never 0, which is "nobody".
 */
__thread uint64_t pmcd__token = NO_TOKEN;

_Static_assert(sizeof(struct pmcd_private) <= 4096, "it must fit into the smallest page");

static uint64_t own_token(void)
{
	static unsigned long last_token;

	if (pmcd__token == NO_TOKEN)
		pmcd__token = __atomic_add_fetch(&last_token, 1, __ATOMIC_RELAXED);
	return pmcd__token;
}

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

/* On failure the caller closes @private->fd. */
static int configure(struct pmcd_private *private, const char *events,
		     const struct pmcd_options *given, uint32_t more_flags)
{
	struct pmcd_config config = { .size = sizeof(config) };
	struct pmcd_options options;
	uint8_t cpus[MAX_CPUS / 8];
	int err;

	err = copy_options(&options, given);
	if (!err)
		err = pmcd_parse_events(events, &private->events);
	if (!err && options.cpus)
		err = pmcd_parse_cpus(options.cpus, cpus);
	if (err)
		return err;

	private->scope = options.scope;
	private->fd = pmcd_open_device();
	if (private->fd < 0)
		return private->fd;

	config.flags = options.flags | more_flags;
	config.scope = options.scope;
	config.nr_events = private->events.count;
	config.events = (uintptr_t)private->events.events;
	config.cpus = (uintptr_t)cpus;
	config.cpus_size = options.cpus ? sizeof(cpus) : 0;
	config.reader = own_token();
	config.table = pmcd__place(0);
	config.stride = pmcd__place(1) - config.table;
	if (ioctl(private->fd, PMCD_IOC_CONFIGURE, &config))
		return pmcd_explain_refusal(errno, private, &config);
	private->properties = config.properties;
	return 0;
}

int pmcd_check(const char *events, const struct pmcd_options *options)
{
	struct pmcd_private private = { .fd = -1 };
	int err = configure(&private, events, options, PMCD_CHECK_ONLY);

	if (private.fd >= 0)
		close(private.fd);
	return err;
}

static int fail_to_map(void)
{
	return pmcd_fail(errno, "cannot map memory for the set: %s; close other sets, or raise "
			 "'ulimit -v' or vm.max_map_count",
			 strerror(errno));
}

int pmcd_open(struct pmcd **set, const char *events, const struct pmcd_options *options)
{
	size_t page_size = sysconf(_SC_PAGESIZE);
	struct pmcd_private *private;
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
	private = (struct pmcd_private *)page - 1;
	private->fd = -1;

	/* Populated, so that the first measurement contains no page fault. */
	err = configure(private, events, options, READER_FLAGS);
	if (!err && mmap(page, page_size, PROT_READ, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
			 private->fd, 0) == MAP_FAILED)
		err = fail_to_map();

	if (err)
		pmcd_close((struct pmcd *)page);
	else
		*set = (struct pmcd *)page;
	return err;
}

void pmcd_close(struct pmcd *set)
{
	size_t page_size = sysconf(_SC_PAGESIZE);

	if (!set)
		return;
	if (private_of(set)->fd >= 0)
		close(private_of(set)->fd);
	munmap((char *)set - page_size, 2 * page_size);
}

unsigned int pmcd_nr_events(const struct pmcd *set)
{
	return private_of(set)->events.count;
}

const char *pmcd_event_name(const struct pmcd *set, unsigned int index)
{
	return index < pmcd_nr_events(set) ? private_of(set)->events.names[index] : NULL;
}
