// SPDX-License-Identifier: GPL-2.0
/* Open access as module parameters, which is how it lasts over a reboot. */
#include <linux/capability.h>
#include <linux/module.h>
#include <linux/pmcdirect.h>
#include <linux/slab.h>

#include "access/open_access.h"
#include "access/parameters.h"
#include "base/refusal.h"
#include "common/event_list.h"
#include "common/event_name.h"

static char *open_events;
module_param(open_events, charp, 0444);
MODULE_PARM_DESC(open_events, "Further events for open_access, such as instructions:uk,r11");

/* Both under kernel_param_lock(). */
static bool loaded;
static u32 flags_at_load;

/*
 * The name of a PMU in an event is ignored, so that a saved setting cannot keep the module from
 * loading on other hardware.
 */
static int parse_events(struct pmcd_open_access *request)
{
	struct pmcd_name_list list = { open_events && *open_events ? open_events : NULL };
	size_t size = strlen(list.rest ?: "") + 1;
	char *text = kmalloc(size, GFP_KERNEL);
	int err = text ? 0 : -ENOMEM;
	struct pmcd_name name;

	while (!err && pmcd_name_list_next(&list, text, size) != PMCD_LIST_END) {
		if (request->nr_events == PMCD_MAX_OPEN_EVENTS ||
		    pmcd_name_parse(text, PMCD_EVENT_USER, &name) ||
		    name.event.type == PMCD_TYPE_CLOCK) {
			pr_err("open_events cannot have '%s': give at most %d events, and no clock\n",
			       text, PMCD_MAX_OPEN_EVENTS);
			err = -EINVAL;
		} else {
			request->events[request->nr_events++] = name.event;
		}
	}
	kfree(text);
	return err;
}

static int apply(u32 flags)
{
	struct pmcd_open_access request = { .flags = flags, .refusal = PMCD_NO_REFUSAL };
	int err = flags ? parse_events(&request) : 0;

	if (err)
		return err;
	err = pmcd_open_access_set(&request);
	if (err)
		pr_err("no open access (%d): %s\n", err, pmcd_explain(&request.refusal));
	return err;
}

static const struct {
	const char *word;
	u32 flags;
} words[] = {
	{ "N",			0 },
	{ "Y",			PMCD_OPEN_ON },
	{ "writable",		PMCD_OPEN_ON | PMCD_OPEN_WRITABLE },
	{ "divide",		PMCD_OPEN_ON | PMCD_OPEN_DIVIDE },
	{ "writable,divide",	PMCD_OPEN_ON | PMCD_OPEN_WRITABLE | PMCD_OPEN_DIVIDE },
	{ "divide,writable",	PMCD_OPEN_ON | PMCD_OPEN_WRITABLE | PMCD_OPEN_DIVIDE },
};

static int parse_parameter(const char *text)
{
	bool on = true;
	int i;

	for (i = 0; text && i < ARRAY_SIZE(words); i++)
		if (sysfs_streq(text, words[i].word))
			return words[i].flags;
	if (!text || !kstrtobool(text, &on))
		return on ? PMCD_OPEN_ON : 0;
	pr_err("open_access is 0, 1, writable, divide or writable,divide\n");
	return -EINVAL;
}

static int set_parameter(const char *text, const struct kernel_param *parameter)
{
	int flags = parse_parameter(text);

	if (flags < 0)
		return flags;
	if (loaded)
		return capable(CAP_SYS_ADMIN) ? apply(flags) : -EPERM;
	flags_at_load = flags;
	return 0;
}

static int get_parameter(char *buffer, const struct kernel_param *parameter)
{
	u32 flags = pmcd_open_access_flags();
	int i = 0;

	while (words[i].flags != flags)
		i++;
	return sysfs_emit(buffer, "%s\n", words[i].word);
}

static const struct kernel_param_ops parameter_ops = {
	.flags	= KERNEL_PARAM_OPS_FL_NOARG,
	.set	= set_parameter,
	.get	= get_parameter,
};

module_param_cb(open_access, &parameter_ops, NULL, 0644);
MODULE_PARM_DESC(open_access,
		 "Every process may read the cycle counter: 0 (default), 1, writable, divide or writable,divide");

int __init pmcd_open_parameters_init(void)
{
	int err;

	kernel_param_lock(THIS_MODULE);
	err = apply(flags_at_load);
	loaded = !err;
	kernel_param_unlock(THIS_MODULE);
	if (err)
		pmcd_open_access_exit();
	return err;
}

void pmcd_open_parameters_exit(void)
{
	kernel_param_lock(THIS_MODULE);
	loaded = false;
	kernel_param_unlock(THIS_MODULE);
	pmcd_open_access_exit();
}
