/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Comes before each file of a test build of pmcdirect. Writing n to its parameter
 * fail_after makes the nth of these calls fail, and counts down to 0 on the way.
 */
#ifndef PMCD_TEST_FAULTS_H
#define PMCD_TEST_FAULTS_H

#include <linux/cred.h>
#include <linux/moduleparam.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/tracepoint.h>

extern int fail_after;

#ifdef FAULTS_ARE_HERE
int fail_after;
module_param(fail_after, int, 0644);
#endif

#define OR_FAIL(call, failure)	(fail_after && !--fail_after ? (failure) : (call))

#undef kzalloc
#undef kzalloc_node
#undef kmalloc_node
#undef alloc_percpu

#define kzalloc(size, flags)		OR_FAIL(kcalloc(1, size, flags), NULL)
#define kzalloc_node(size, flags, node)	OR_FAIL(kcalloc_node(1, size, flags, node), NULL)
#define kmalloc_node(size, flags, node)	kzalloc_node(size, flags, node)
#define alloc_percpu(type)		OR_FAIL(alloc_percpu_gfp(type, GFP_KERNEL), NULL)
#define kstrdup(...)			OR_FAIL(kstrdup(__VA_ARGS__), NULL)
#define prepare_kernel_cred(...)	OR_FAIL(prepare_kernel_cred(__VA_ARGS__), NULL)
#define perf_event_enable(...)		OR_FAIL(perf_event_enable(__VA_ARGS__), (void)0)
#define perf_event_period(...)		OR_FAIL(perf_event_period(__VA_ARGS__), -EIO)
#define tracepoint_probe_register(...)	OR_FAIL(tracepoint_probe_register(__VA_ARGS__), -ENOMEM)
#define perf_event_create_kernel_counter(...) \
	OR_FAIL(perf_event_create_kernel_counter(__VA_ARGS__), ERR_PTR(-ENOMEM))

#endif
