// SPDX-License-Identifier: GPL-2.0
/* The table of watches. hook_mutex, in task/hook.c, protects it. */
#include <linux/hashtable.h>
#include <linux/sched/task.h>

#include "hooks/threads.h"
#include "hooks/watch.h"
#include "internals/sched.h"

static DEFINE_HASHTABLE(watches, 8);

/* The calling thread's watch, with one more user; or NULL if it has none. */
struct pmcd_watch *pmcd_watch_share(void)
{
	struct pmcd_watch *watch;

	hash_for_each_possible(watches, watch, node, (unsigned long)current) {
		if (watch->task == current && watch->execs == pmcd_task_execs(current)) {
			watch->users++;
			return watch;
		}
	}
	return NULL;
}

/* For a new watch that is already following the calling thread. */
struct pmcd_watch *pmcd_watch_add(struct pmcd_watch *watch)
{
	watch->task = get_task_struct(current);
	watch->execs = pmcd_task_execs(current);
	watch->users = 1;
	hash_add(watches, &watch->node, (unsigned long)current);
	pmcd_threads_check_hook();
	return watch;
}

/* Returns whether that was its last user. */
bool pmcd_watch_put(struct pmcd_watch *watch)
{
	if (--watch->users)
		return false;
	hash_del(&watch->node);
	put_task_struct(watch->task);
	return true;
}
