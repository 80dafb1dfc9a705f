// SPDX-License-Identifier: MIT
/* Tells a part's opener from its other readers. The questions are safe in a signal handler. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "lib/base/lock.h"
#include "lib/shim/perf/perf.h"

/* As in proc(5), where the flags are the seventh field after the name. */
#define FLAGS_FIELD	7
#define PF_EXITING	0x4

/* The parts in thread scope. These three are under pmcd_sets_lock. */
static struct pmcd_perf_part *threads_parts;
static pthread_key_t key;
static int has_key;		/* not bool, for which RISC-V has no exchange */

/*
 * The next thread gets the same thread pointer, and older kernels let it start while this one's
 * events still count. So the token has to go before pthread_join() returns. Destructors that
 * come after this one read by system call.
 */
static void withdraw_tokens(void *value UNUSED)
{
	pmcd_lock(&pmcd_sets_lock);
	for (struct pmcd_perf_part *perf = threads_parts; perf; perf = perf->next) {
		if (!pmcd__is_me(perf->token))
			continue;
		perf->token = 0;
		pmcd_revoke_terms(perf);
	}
	pmcd_unlock(&pmcd_sets_lock);
}

/* That must not outlive its code, which dlclose() may unmap. This comes after the last report. */
static __attribute__((destructor(101))) void delete_key(void)
{
	if (__atomic_exchange_n(&has_key, false, __ATOMIC_ACQUIRE))
		pthread_key_delete(key);
}

static int await_threads_end(struct pmcd_perf_part *perf)
{
	int code;

	pmcd_lock(&pmcd_sets_lock);
	code = __atomic_load_n(&has_key, __ATOMIC_RELAXED) ? 0 :
	       pthread_key_create(&key, withdraw_tokens);
	__atomic_store_n(&has_key, !code, __ATOMIC_RELEASE);
	code = code ?: pthread_setspecific(key, &threads_parts);
	perf->next = threads_parts;
	if (perf->next)
		perf->next->link = &perf->next;
	perf->link = &threads_parts;
	threads_parts = perf;
	pmcd_unlock(&pmcd_sets_lock);
	if (code == EAGAIN)
		return pmcd_fail(EAGAIN, "the program has used up its thread-specific keys: free "
				 "one with pthread_key_delete()");
	return code ? pmcd_fail_for_memory(code) : 0;
}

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
	return perf->plan.request.scope == PMCD_SCOPE_THREAD ? await_threads_end(perf) : 0;
}

void pmcd_forget_opener(struct pmcd_perf_part *perf)
{
	if (perf->plan.request.scope != PMCD_SCOPE_THREAD || !perf->thread)
		return;
	pmcd_lock(&pmcd_sets_lock);
	*perf->link = perf->next;
	if (perf->next)
		perf->next->link = perf->link;
	pmcd_unlock(&pmcd_sets_lock);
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
