// SPDX-License-Identifier: MIT
/*
 * The part of a set that the module counts. A daemon may have closed its descriptor, and the
 * number may belong to another file by now, or to another set.
 */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "lib/shim/device/device.h"

/* One set of the module's. */
struct module_part {
	struct pmcd_part part;
	const struct pmcd_page *page;	/* NULL until it is mapped */
	int fd;
	uint64_t id;			/* its marks.set, which a forked child cannot see */
	bool follows_tasks;		/* whether a privileged exec can cut it short */
	bool shares_access;		/* whether any thread survives a window's last reads */
};

static int read_by_ioctl(struct pmcd_part *part, int cpu, enum pmcd_purpose purpose UNUSED,
			 struct pmcd_totals *totals)
{
	const struct module_part *ours = (struct module_part *)part;
	int saved = errno, err;

	*totals = (struct pmcd_totals){ .size = sizeof(*totals), .cpu = cpu };
	err = ioctl(ours->fd, PMCD_IOC_READ, totals) ? -errno : 0;
	errno = saved;
	if (err == -ENXIO && cpu != PMCD_ALL_CPUS && cpu != PMCD_THIS_CPU)
		return err;
	if (!err && totals->marks.set == ours->id)
		return 0;
	*totals = (struct pmcd_totals){ .state = STATE_UNREAD };
	return -EBADF;
}

static uint32_t state_here(struct pmcd_part *part)
{
	struct pmcd_totals totals;

	read_by_ioctl(part, PMCD_THIS_CPU, FOR_TOTALS, &totals);
	return totals.state;
}

/* For a request that any file of the device can carry. In a forked child it rightly fails. */
static void ask_for_set(const struct module_part *ours, unsigned long command)
{
	struct pmcd_set_request request = { .size = sizeof(request), .set = ours->id };
	int saved = errno, fd;

	if (ioctl(ours->fd, command, &request) && errno != ESRCH) {
		fd = open(PMCD_DEVICE, O_RDONLY | O_CLOEXEC);
		if (fd >= 0) {
			ioctl(fd, command, &request);
			close(fd);
		}
	}
	errno = saved;
}

/* Asking the module also makes it bring the page up to date, if that is all that is wrong. */
static uint32_t prepare_window(struct pmcd_part *part)
{
	struct module_part *ours = (struct module_part *)part;
	uint32_t state = pmcd__is_me(ours->page->window_reader) ? 0 : state_here(part);

	if (!ours->shares_access && !state) {
		ask_for_set(ours, PMCD_IOC_SHARE_ACCESS);
		ours->shares_access = true;
	}
	return state;
}

static bool is_cut_short(struct pmcd_part *part)
{
	return ((struct module_part *)part)->follows_tasks &&
	       state_here(part) & PMCD_STATE_CUT_SHORT;
}

static void close_part(struct pmcd_part *part)
{
	struct module_part *ours = (struct module_part *)part;

	/* A forked child may keep the file open, which must not keep the counters. */
	if (ours->page)
		ask_for_set(ours, PMCD_IOC_END);
	pmcd_drop_descriptor(ours->fd, !ours->page || !(state_here(part) & STATE_UNREAD));
	if (ours->page)
		munmap((void *)ours->page, getpagesize());
	free(ours);
}

static const struct pmcd_way by_the_module = {
	.try_totals	= pmcd_try_totals,
	.read		= read_by_ioctl,
	.prepare_window	= prepare_window,
	.is_cut_short	= is_cut_short,
	.close		= close_part,
};

/*
 * Populated, so that the first measurement contains no page fault. The page cannot be written,
 * so a private mapping is no copy, and unlike a shared one it may lie anywhere on ARMv6.
 */
static int map_page(struct module_part *ours)
{
	void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_PRIVATE | MAP_POPULATE, ours->fd, 0);

	if (page == MAP_FAILED)
		return pmcd_fail_for_memory(errno);
	ours->page = page;
	ours->id = ours->page->marks.set;
	ours->part.view = pmcd_view_of(page);
	return 0;
}

/* The part takes @request->fd over. After a refusal, @request->config has the reason. */
int pmcd_open_module_part(struct pmcd_part **part, struct pmcd_request *request)
{
	struct module_part *ours = calloc(1, sizeof(*ours));
	struct pmcd_config *config = &request->config;

	if (!ours) {
		close(request->fd);
		return pmcd_fail_for_memory(ENOMEM);
	}
	request->fd = pmcd_keep_descriptor(request->fd);
	ours->fd = request->fd;
	if (ours->fd < 0) {
		free(ours);
		return pmcd_fail_with(EMFILE, pmcd_no_descriptors);
	}
	ours->part = (struct pmcd_part){ &by_the_module, pmcd_blank_view, request->events.count };
	ours->follows_tasks = config->scope == PMCD_SCOPE_PROCESS || config->pid;
#if defined(__x86_64__) || defined(__i386__)
	ours->shares_access = true;
#endif
	*part = &ours->part;

	config->flags |= sizeof(PMCD__VALUE) == 4 ? PMCD_READER_32_BITS : 0;
	config->nr_events = request->events.count;
	config->events = (uintptr_t)request->events.events;
	config->reader = pmcd__thread();
	config->table = pmcd__place(0);
	config->stride = pmcd__place(1) - config->table;
	if (ioctl(ours->fd, PMCD_IOC_CONFIGURE, config))
		return pmcd_explain_refusal(errno, request);
	ours->part.properties = config->properties;
	return config->flags & PMCD_CHECK_ONLY ? 0 : map_page(ours);
}
