// SPDX-License-Identifier: GPL-2.0
/* The module and its device. */
#include <linux/cpuhotplug.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/suspend.h>

#include <pmcdirect/version.h>

#include "core.h"

static enum cpuhp_state hotplug_state;
static struct notifier_block sleep_notifier = { .notifier_call = pmcd_users_on_sleep };

static int device_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct pmcd_set *set = file->private_data;

	if (set) {
		pmcd_set_stop(set);
		pmcd_set_free(set);
	}
	return 0;
}

static const struct file_operations pmcd_fops = {
	.owner		= THIS_MODULE,
	.open		= device_open,
	.release	= device_release,
	.mmap		= pmcd_page_mmap,
	.unlocked_ioctl	= pmcd_ioctl,
	.compat_ioctl	= compat_ptr_ioctl,
};

static struct miscdevice pmcd_device = {
	.name	= KBUILD_MODNAME,
	.minor	= MISC_DYNAMIC_MINOR,
	.mode	= 0660,
	.fops	= &pmcd_fops,
};

static int __init pmcd_init(void)
{
	int err;

	pmcd_cpu_init();
	err = pmcd_page_init();
	if (err)
		return err;
	err = pmcd_follow_init();
	if (err)
		goto exit_page;
	err = pmcd_backend.init();
	if (err)
		goto exit_follow;

	/* Dynamic states come up after perf and go down before it. */
	err = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "pmcdirect:online",
					pmcd_users_cpu_online, pmcd_users_cpu_offline);
	if (err < 0)
		goto exit_backend;
	hotplug_state = err;

	err = pmcd_open_parameters_init();
	if (err)
		goto exit_hotplug;
	err = misc_register(&pmcd_device);
	if (err)
		goto exit_open_access;
	register_pm_notifier(&sleep_notifier);
	return 0;

exit_open_access:
	pmcd_open_parameters_exit();
exit_hotplug:
	cpuhp_remove_state_nocalls(hotplug_state);
exit_backend:
	pmcd_backend.exit();
exit_follow:
	pmcd_follow_exit();
exit_page:
	pmcd_page_exit();
	return err;
}

/* Built in, it has to come after perf's drivers. */
late_initcall(pmcd_init);

static void __exit pmcd_exit(void)
{
	unregister_pm_notifier(&sleep_notifier);
	misc_deregister(&pmcd_device);
	pmcd_open_parameters_exit();
	cpuhp_remove_state_nocalls(hotplug_state);
	/* The work that ends sets uses the backend. */
	pmcd_targets_flush();
	pmcd_backend.exit();
	pmcd_follow_exit();
	pmcd_page_exit();
}
module_exit(pmcd_exit);

MODULE_DESCRIPTION("Direct reads of the CPU's performance counters, beside perf");
MODULE_VERSION(PMCD_VERSION);
MODULE_LICENSE("GPL");
