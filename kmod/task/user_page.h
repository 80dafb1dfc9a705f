/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_TASK_USER_PAGE_H
#define PMCD_TASK_USER_PAGE_H

#include "task/set.h"

void pmcd_update_user_page(struct pmcd_set *set, bool disturbed);
void pmcd_revoke_user_page(struct pmcd_set *set);
pgoff_t pmcd_user_page_index(const struct pmcd_set *set);
void pmcd_unmap_user_page(const struct pmcd_set *set);

#endif
