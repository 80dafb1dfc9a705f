/* SPDX-License-Identifier: MIT */
#ifndef PMCD_TOOLS_STAT_CONTROL_H
#define PMCD_TOOLS_STAT_CONTROL_H

/* The descriptors of --control, or -1. */
struct control {
	int orders;
	int answers;
};

enum order { NO_ORDER, ENABLE, DISABLE, OTHER_ORDER };

struct control open_control(const char *how);
enum order next_order(struct control *control);
void acknowledge(const struct control *control);

#endif
