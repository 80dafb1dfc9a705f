// SPDX-License-Identifier: GPL-2.0
/* Loads and unloads the module, and tells its parts when CPUs come and go. */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/suspend.h>
#include <pmcdirect/version.h>

#include "access/open_access.h"
#include "access/parameters.h"
#include "base/backend.h"
#include "core/cpu.h"
#include "core/hotplug.h"
#include "device/device.h"
#include "task/binding.h"
#include "task/hook.h"
#include "task/membership.h"
#include "task/mmap.h"
#include "task/switch.h"

static enum cpuhp_state hotplug_state;

static int on_cpu_online(unsigned int cpu)
{
	pmcd_open_access_forget(cpu);
	return pmcd_clients_attach_cpu(cpu);
}

static int on_sleep(struct notifier_block *block, unsigned long change, void *data)
{
	if (change != PM_POST_SUSPEND && change != PM_POST_HIBERNATION)
		return NOTIFY_DONE;
	pmcd_clients_resume();
	return NOTIFY_OK;
}

static struct notifier_block sleep_notifier = { .notifier_call = on_sleep };

static void exit_tasks(void)
{
	pmcd_hook_exit();
	pmcd_targets_exit();
	pmcd_bindings_exit();
}

static int __init pmcd_init(void)
{
	int err;

	pmcd_cpu_init();
	pmcd_switch_init();
	err = pmcd_mmap_init();
	if (err)
		return err;
	err = pmcd_targets_init();
	if (err)
		goto exit_mmap;
	pmcd_bindings_init();
	err = pmcd_backend.init();
	if (err)
		goto exit_tasks;
	pmcd_hook_init();

	/* Dynamic states come up after perf and go down before it. */
	err = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "pmcdirect:online",
					on_cpu_online, pmcd_clients_detach_cpu);
	if (err < 0)
		goto exit_backend;
	hotplug_state = err;

	err = pmcd_open_parameters_init();
	if (err)
		goto exit_hotplug;
	err = pmcd_device_init();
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
exit_tasks:
	exit_tasks();
exit_mmap:
	pmcd_mmap_exit();
	return err;
}

/* When it is built into the kernel, the module has to start after perf's drivers. */
late_initcall(pmcd_init);

static void __exit pmcd_exit(void)
{
	unregister_pm_notifier(&sleep_notifier);
	pmcd_device_exit();
	pmcd_open_parameters_exit();
	cpuhp_remove_state_nocalls(hotplug_state);
	/* The work that ends sets uses the backend. */
	pmcd_targets_flush();
	pmcd_backend.exit();
	exit_tasks();
	pmcd_mmap_exit();
}
module_exit(pmcd_exit);

MODULE_DESCRIPTION("Direct reads of the CPU's performance counters, beside perf");
MODULE_VERSION(PMCD_VERSION);
MODULE_LICENSE("GPL");
