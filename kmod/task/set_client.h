/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_SET_CLIENT_H
#define PMCD_TASK_SET_CLIENT_H

#include "core/clients.h"
#include "task/set.h"

extern const struct pmcd_client_ops pmcd_set_client_ops;

static inline struct pmcd_set *pmcd_client_set(struct pmcd_client *client)
{
	return container_of(client, struct pmcd_set, client);
}

#endif
