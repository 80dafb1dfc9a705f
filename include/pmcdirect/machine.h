/* SPDX-License-Identifier: MIT */
/* Part of <pmcdirect.h>: what this machine can count, who has its counters, and open access. */
#ifndef PMCDIRECT_MACHINE_H
#define PMCDIRECT_MACHINE_H

/**
 * pmcd_check() - whether the CPUs have these events, without taking a counter
 * @events: as for pmcd_open()
 * @options: as for pmcd_open()
 *
 * Return: 0 or a negative errno.
 */
int pmcd_check(const char *events, const struct pmcd_options *options);

/**
 * pmcd_list_events() - go through the events that work on the caller's CPUs
 * @visit: is called for each event, with texts that last until it returns
 * @context: is passed on to @visit
 *
 * Return: 0 or a negative errno.
 */
int pmcd_list_events(void (*visit)(const char *name, const char *description, void *context),
		     void *context);

/**
 * pmcd_get_info() - what counters one CPU has
 * @cpu: a CPU, or PMCD_THIS_CPU
 * @info: receives the answer; the caller must first set its size field
 *
 * Without the module, perf answers. Then abi_version and the widths are zero.
 *
 * Return: 0 or a negative errno, which is -ENXIO if the CPU is offline.
 */
int pmcd_get_info(int cpu, struct pmcd_info *info);

/**
 * pmcd_get_holders() - who has the counters of one CPU
 * @cpu: that CPU
 * @holders: an array that receives the holders
 * @room: the length of that array
 *
 * Return: how many holders there are, even if that is more than @room; or a negative errno.
 */
int pmcd_get_holders(int cpu, struct pmcd_holder *holders, unsigned int room);

/**
 * pmcd_version() - which library this is
 *
 * Return: the library's PMCD_VERSION, which may be later than that of the caller's header.
 */
const char *pmcd_version(void);

/**
 * pmcd_enable_open_access() - let every process read the cycle counter, with no set
 * @events: further events to count, as for pmcd_open(), or NULL
 * @flags: PMCD_OPEN_WRITABLE, PMCD_OPEN_DIVIDE
 *
 * This is called open access. The call needs CAP_SYS_ADMIN. It replaces any earlier setting,
 * and the new setting stays when the caller exits.
 *
 * Return: 0 or a negative errno. After a failure the setting is as it was.
 */
int pmcd_enable_open_access(const char *events, unsigned int flags);

/**
 * pmcd_disable_open_access() - end open access, if it is on
 *
 * Return: 0 or a negative errno.
 */
int pmcd_disable_open_access(void);

/**
 * pmcd_get_open_access() - whether open access is on, and where its counters are
 * @access: receives the setting; the caller must first set its size field
 *
 * Return: 0 or a negative errno.
 */
int pmcd_get_open_access(struct pmcd_open_access *access);

#endif
