// SPDX-License-Identifier: MIT
/* Tells a part's opener from its other readers. All but the first call are safe in a handler. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "lib/shim/perf/perf.h"

/* As in proc(5), where the flags are the seventh field after the name. */
#define FLAGS_FIELD	7
#define PF_EXITING	0x4

int pmcd_note_opener(struct pmcd_perf_part *perf)
{
	void *own = mmap(NULL, sizeof(*perf->own), PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (own == MAP_FAILED)
		return pmcd_fail_for_memory(errno);
	perf->own = own;
	if (madvise(own, sizeof(*perf->own), MADV_WIPEONFORK))
		return pmcd_fail(EOPNOTSUPP, "counting through perf needs MADV_WIPEONFORK: use "
				 "Linux 4.14 or later");
	perf->own->is_original = true;
	perf->token = pmcd__thread();
	perf->thread = syscall(SYS_gettid);
	perf->process = getpid();
	sprintf(perf->status_file, "/proc/%d/task/%d/stat", perf->process, perf->thread);
	return 0;
}

bool pmcd_is_openers_process(const struct pmcd_perf_part *perf)
{
	return perf->own->is_original && getpid() == perf->process;
}

bool pmcd_is_opener(const struct pmcd_perf_part *perf)
{
	return perf->own->is_original && syscall(SYS_gettid) == perf->thread;
}

/* Just after pthread_join(), a thread may still exist, and only its flags show its end. */
static bool opener_has_ended(const struct pmcd_perf_part *perf)
{
	int fd = open(perf->status_file, O_RDONLY | O_CLOEXEC);
	char text[160] = "", *field;

	if (fd >= 0) {
		text[read(fd, text, sizeof(text) - 1) > 0 ? sizeof(text) - 1 : 0] = 0;
		close(fd);
	}
	field = strrchr(text, ')');
	for (int i = 0; field && i < FLAGS_FIELD; i++)
		field = strchr(field + 1, ' ');
	if (field && strtoul(field, NULL, 10) & PF_EXITING)
		return true;
	return syscall(SYS_tgkill, perf->process, perf->thread, 0) && errno == ESRCH;
}

/* Returns PMCD_STATE_*. */
uint32_t pmcd_state_for_caller(const struct pmcd_perf_part *perf)
{
	const struct pmcd_perf_request *request = &perf->plan.request;

	if (request->scope == PMCD_SCOPE_CPUS || request->pid)
		return 0;
	if (request->scope == PMCD_SCOPE_PROCESS)
		return pmcd_is_openers_process(perf) && !(request->flags & PMCD_FROM_EXEC) ?
		       0 : PMCD_STATE_FOREIGN;
	if (pmcd_is_opener(perf))
		return 0;
	return PMCD_STATE_FOREIGN | (opener_has_ended(perf) ? PMCD_STATE_ENDED : 0);
}
