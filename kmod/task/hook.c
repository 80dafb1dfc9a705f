// SPDX-License-Identifier: GPL-2.0
/* Keeps the hook in place while it has users, and no longer. */
#include <linux/err.h>
#include <linux/mutex.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "base/assumptions.h"
#include "base/backend.h"
#include "internals/sched.h"
#include "task/hook.h"

/* Something that stays in place while it has users: the hook, or the backend's tracepoints. */
struct attachment {
	int (*start)(void);
	void (*stop)(void);
	unsigned int nr_users;
	bool started;
};

static DEFINE_MUTEX(hook_mutex);	/* see core/lock.h */
static struct attachment of_tasks, of_backend;

static void stop_if_unused(struct attachment *attachment)
{
	if (attachment->nr_users || !attachment->started)
		return;
	if (attachment->stop)
		attachment->stop();
	attachment->started = false;
}

static void stop_unused(struct work_struct *work)
{
	mutex_lock(&hook_mutex);
	stop_if_unused(&of_tasks);
	stop_if_unused(&of_backend);
	mutex_unlock(&hook_mutex);
}

/* Hooking again waits for RCU. The hook lingers, so that a loop of open and close need not. */
#define LINGER	(HZ / 10)

static DECLARE_DELAYED_WORK(stop_work, stop_unused);

static int get(struct attachment *attachment)
{
	int err = attachment->started || !attachment->start ? 0 : attachment->start();

	lockdep_assert_held(&hook_mutex);

	attachment->started = !err;
	attachment->nr_users += !err;
	return err;
}

static void put(struct attachment *attachment)
{
	if (!--attachment->nr_users)
		mod_delayed_work(system_long_wq, &stop_work, LINGER);
}

/* The notifiers matter only where KVM borrows the register for user access. */
static void check_notifiers_once(void)
{
	static bool checked;

	if (!checked && pmcd_backend.restore_user_access)
		pmcd_assume(PMCD_ASSUME_NOTIFIERS, pmcd_call_after_kvm_works());
	checked = true;
}

static int get_both(bool with_tasks)
{
	int err = get(&of_backend);

	if (err || !with_tasks)
		return err;
	check_notifiers_once();
	err = get(&of_tasks);
	if (err)
		put(&of_backend);
	return err;
}

static void put_both(bool with_tasks)
{
	if (with_tasks)
		put(&of_tasks);
	put(&of_backend);
}

/* Puts the hook in place for a set that the calling thread is opening. */
int pmcd_hook_get(struct pmcd_watch **watch)
{
	int err;

	mutex_lock(&hook_mutex);
	err = get_both(true);
	if (!err && pmcd_hook.watch) {
		*watch = pmcd_hook.watch();
		err = PTR_ERR_OR_ZERO(*watch);
		if (err)
			put_both(true);
	}
	mutex_unlock(&hook_mutex);
	return err;
}

void pmcd_hook_put(struct pmcd_watch *watch)
{
	mutex_lock(&hook_mutex);
	if (watch)
		pmcd_hook.unwatch(watch);
	put_both(true);
	mutex_unlock(&hook_mutex);
}

/* KVM can undo open access, which then has to be restored as the guest's thread is switched out. */
static bool open_access_needs_switches(void)
{
	return pmcd_backend.restore_user_access && pmcd_hook_follows_processes();
}

int pmcd_hook_get_for_open_access(void)
{
	int err;

	mutex_lock(&hook_mutex);
	err = get_both(open_access_needs_switches());
	mutex_unlock(&hook_mutex);
	return err;
}

void pmcd_hook_put_for_open_access(void)
{
	mutex_lock(&hook_mutex);
	put_both(open_access_needs_switches());
	mutex_unlock(&hook_mutex);
}

void __init pmcd_hook_init(void)
{
	of_tasks = (struct attachment){ pmcd_hook.start, pmcd_hook.stop };
	of_backend = (struct attachment){ pmcd_backend.hook, pmcd_backend.unhook };
}

void pmcd_hook_exit(void)
{
	cancel_delayed_work_sync(&stop_work);
	stop_unused(NULL);
	if (pmcd_hook.exit)
		pmcd_hook.exit();
	tracepoint_synchronize_unregister();
}
