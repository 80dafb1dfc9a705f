/* SPDX-License-Identifier: MIT */
/* Part of <pmcdirect.h>: the names of events, for programs that take them from their users. */
#ifndef PMCDIRECT_NAMES_H
#define PMCDIRECT_NAMES_H

/**
 * pmcd_event_label() - what a report should call a count
 * @set: the set
 * @index: which count
 *
 * Return: "foo" for a name such as "cycles/name=foo/", and otherwise the same as
 *	pmcd_event_name().
 */
const char *pmcd_event_label(const struct pmcd *set, unsigned int index);

/**
 * pmcd_event_unit() - what a count is in
 * @set: the set
 * @index: which count
 *
 * Return: "" for a plain count, or a unit such as "ns", "nJ" or "bytes". It is NULL if the set
 *	has no such count.
 */
const char *pmcd_event_unit(const struct pmcd *set, unsigned int index);

/**
 * pmcd_event_is_of_machine() - whether a count is of the whole machine, whatever the set's scope
 * @set: the set
 * @index: which count
 *
 * Return: 1 for an event such as "power/energy-pkg/". All threads see the same of it, so their
 *	counts must not be added up.
 */
int pmcd_event_is_of_machine(const struct pmcd *set, unsigned int index);

/**
 * pmcd_parse_event() - what one name means
 * @name: the name of one event, with any modifiers
 * @event: receives the event, in the form that the device takes
 *
 * A name that stands for a sum of events on this machine gives -EOPNOTSUPP.
 *
 * Return: 0 or a negative errno.
 */
int pmcd_parse_event(const char *name, struct pmcd_event *event);

/**
 * pmcd_split_events() - go through the names in a list of events
 * @events: the list, as for pmcd_open()
 * @visit: is called for each name, in order, with the texts that pmcd_event_name() and
 *	pmcd_event_label() would return. The texts last until @visit returns.
 * @context: is passed on to @visit
 *
 * Return: 0, or a negative errno if the list cannot be parsed. Then @visit is not called.
 */
int pmcd_split_events(const char *events,
		      void (*visit)(const char *name, const char *label, void *context),
		      void *context);

/**
 * pmcd_kernel_event_name() - spell an event so that the module can parse it
 * @name: the name of one event, with any modifiers
 * @text: receives a name for the same event that the module parameter open_events takes
 * @size: the size of @text. 96 bytes are always enough.
 *
 * The module knows most names, and those are kept. It does not know the names that come
 * from libpfm4, so those become raw codes such as "cpu/config=0x1c2/u".
 *
 * Return: 0 or a negative errno, which is -EOPNOTSUPP if the event has no such spelling.
 */
int pmcd_kernel_event_name(const char *name, char *text, size_t size);

#endif
