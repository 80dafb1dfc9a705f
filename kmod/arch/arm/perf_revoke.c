// SPDX-License-Identifier: GPL-2.0
/*
 * Writing 0 to kernel.perf_user_access clears PMUSERENR on every CPU, under the feet of running
 * readers, and through no operation that we could wrap. So a kprobe watches that function.
 */
#include <linux/kprobes.h>
#include <linux/perf_event.h>

#include "arch/arm/perf_revoke.h"
#include "base/assumptions.h"

#define REVOKE_FUNCTION	"armv8pmu_disable_user_access_ipi"

/* The flag came to the kernel together with that setting. */
#ifdef PERF_EVENT_FLAG_USER_READ_CNT
#define KERNEL_REVOKES	true
#else
#define KERNEL_REVOKES	false
#endif

/* In A64: msr pmuserenr_el0, xzr */
#define CLEAR_PMUSERENR	0xd51b9e1f

static const struct pmcd_arm_revoke_callbacks *callbacks;

static int before_perf_revokes(struct kretprobe_instance *call, struct pt_regs *regs)
{
	callbacks->before();
	return 0;
}

static int after_perf_revokes(struct kretprobe_instance *call, struct pt_regs *regs)
{
	callbacks->after();
	return 0;
}

static int after_bare_revoke(struct kprobe *probe, struct pt_regs *regs)
{
	callbacks->after_unseen();
	return 0;
}

static struct kretprobe revoke_probe = {
	.kp.symbol_name	= REVOKE_FUNCTION,
	.entry_handler	= before_perf_revokes,
	.handler	= after_perf_revokes,
};

/* With no prologue for ftrace or BTI, it starts with the write, which takes no probe. */
static struct kprobe bare_revoke_probe = {
	.symbol_name	= REVOKE_FUNCTION,
	.offset		= sizeof(u32),
	.pre_handler	= after_bare_revoke,
	.flags		= KPROBE_FLAG_DISABLED,
};

static bool tried, revoke_probed, bare_revoke_probed;

static int probe_after_first_instruction(void)
{
	int err = register_kprobe(&bare_revoke_probe);

	if (err)
		return err;
	bare_revoke_probed = true;
	if (le32_to_cpup((__force __le32 *)bare_revoke_probe.addr - 1) != CLEAR_PMUSERENR)
		return -EINVAL;
	return enable_kprobe(&bare_revoke_probe);
}

static void add_probe(void)
{
	int err = register_kretprobe(&revoke_probe);

	revoke_probed = !err;
	if (err == -EINVAL && IS_ENABLED(CONFIG_ARM64))
		err = probe_after_first_instruction();
	pmcd_assume(PMCD_ASSUME_REVOKE, !err || !KERNEL_REVOKES);
}

/* Only the first call does anything, and the others wait for it. */
void pmcd_arm_perf_watch_revokes(const struct pmcd_arm_revoke_callbacks *given)
{
	static DEFINE_MUTEX(mutex);

	mutex_lock(&mutex);
	if (!tried) {
		callbacks = given;
		add_probe();
		/* Whoever sees this skips the mutex, and relies on the probe. */
		smp_store_release(&tried, true);
	}
	mutex_unlock(&mutex);
}

bool pmcd_arm_perf_revoke_probe_was_tried(void)
{
	/* Pairs with the release above. */
	return smp_load_acquire(&tried);
}

void pmcd_arm_perf_unwatch_revokes(void)
{
	if (revoke_probed)
		unregister_kretprobe(&revoke_probe);
	if (bare_revoke_probed)
		unregister_kprobe(&bare_revoke_probe);
}
