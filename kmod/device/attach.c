// SPDX-License-Identifier: GPL-2.0
/* Finds the task that a set is to attach to, and checks that the caller may watch it. */
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "base/assumptions.h"
#include "base/refusal.h"
#include "compat/compat.h"
#include "device/attach.h"

#define MOST_TRIES	100

static bool is_exiting(const struct task_struct *thread)
{
	return READ_ONCE(thread->flags) & PF_EXITING;
}

/* One of the set's threads that has not begun to exit, with a reference; or NULL. */
static struct task_struct *get_live_thread(const struct pmcd_set *set)
{
	struct task_struct *thread, *found = NULL;

	if (set->scope == PMCD_SCOPE_THREAD)
		return is_exiting(set->attached_to) ? NULL : get_task_struct(set->attached_to);

	rcu_read_lock();
	for_each_thread(set->attached_to, thread) {
		if (!is_exiting(thread)) {
			found = get_task_struct(thread);
			break;
		}
	}
	rcu_read_unlock();
	return found;
}

/*
 * An open that succeeds is no proof of the right. Some kernels, such as 5.15.215, return no error
 * when ptrace's check fails: they leave the link unfollowed, and open its directory instead. Only
 * a check that has passed leads out of /proc, to the namespace itself.
 */
static int follow_link(struct vfsmount *proc, const char *name)
{
	struct file *file = file_open_root_mnt(proc, name, O_PATH, 0);
	bool followed;

	if (IS_ERR(file))
		return PTR_ERR(file);
	followed = file_inode(file)->i_sb->s_magic == NSFS_MAGIC;
	fput(file);
	pmcd_assume(PMCD_ASSUME_PROC_LINK, followed);
	return followed ? 0 : -EACCES;
}

/*
 * The kernel does not export ptrace's check, but makes it, with the security modules, for
 * whoever follows a link in /proc/PID/ns. The caller's own /proc could be a forgery, so this
 * mounts a private one.
 */
static int ask_proc(pid_t pid)
{
	/* That type is never in a module, so there is no reference to give back. */
	struct file_system_type *type = get_fs_type("proc");
	struct vfsmount *proc = type ? vfs_kern_mount(type, SB_KERNMOUNT, "proc", NULL) :
				       ERR_PTR(-EACCES);
	char name[32];
	int err;

	if (IS_ERR(proc))
		return PTR_ERR(proc);
	snprintf(name, sizeof(name), "%d/ns/mnt", pid);
	err = follow_link(proc, name);
	mntput(proc);
	return err;
}

/* Returns -EAGAIN if the answer may have been about a dying thread, or its number's next owner. */
static int check_thread(struct task_struct *thread)
{
	pid_t pid = task_pid_vnr(thread);
	int err = ask_proc(pid);

	return is_exiting(thread) || task_pid_vnr(thread) != pid ? -EAGAIN : err;
}

/*
 * This has to be called again once the set has started. The tracepoints see any exit or
 * privileged exec from then on, and this check sees any that came before.
 */
int pmcd_attach_check(const struct pmcd_set *set, struct pmcd_refusal *why)
{
	int tries, err = -EAGAIN;

	/*
	 * Make the binding visible before reading PF_EXITING. An exit has a barrier between
	 * setting that flag and its tracepoint, so at least one side sees the other.
	 */
	smp_mb();
	for (tries = 0; err == -EAGAIN && tries < MOST_TRIES; tries++) {
		struct task_struct *thread = get_live_thread(set);

		if (!thread)
			return pmcd_refuse(why, PMCD_REASON_NO_SUCH_TASK);
		err = check_thread(thread);
		put_task_struct(thread);
	}
	return err == -EACCES || err == -EPERM ? pmcd_refuse(why, PMCD_REASON_DENIED_TASK) : err;
}

/* @pid is in the caller's namespace. The set keeps a reference to the task. */
int pmcd_attach_find(struct pmcd_set *set, pid_t pid, struct pmcd_refusal *why)
{
	rcu_read_lock();
	set->attached_to = get_pid_task(find_vpid(pid), PIDTYPE_PID);
	rcu_read_unlock();
	return set->attached_to ? pmcd_attach_check(set, why) :
				  pmcd_refuse(why, PMCD_REASON_NO_SUCH_TASK);
}
