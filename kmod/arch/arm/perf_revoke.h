/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_ARM_PERF_REVOKE_H
#define PMCD_ARM_PERF_REVOKE_H

/**
 * struct pmcd_arm_revoke_callbacks - for when perf clears PMUSERENR, with interrupts off
 * @before: it is about to
 * @after: it has done so
 * @after_unseen: it has done so, and there was no way to call @before
 */
struct pmcd_arm_revoke_callbacks {
	void (*before)(void);
	void (*after)(void);
	void (*after_unseen)(void);
};

void pmcd_arm_perf_watch_revokes(const struct pmcd_arm_revoke_callbacks *callbacks);
bool pmcd_arm_perf_revoke_probe_was_tried(void);
void pmcd_arm_perf_unwatch_revokes(void);

#endif
