/* SPDX-License-Identifier: MIT */
/*
 * The choice between the module and perf_event_open. An "absence" says why the module is not
 * used. It is the errno of opening the device, or EOPNOTSUPP if the environment chose perf.
 */
#ifndef PMCD_BASE_BACKEND_H
#define PMCD_BASE_BACKEND_H

int pmcd_choose_backend(int *fd, int *absence);
const char *pmcd_how_to_get_module(int absence);
int pmcd_fail_for_module(int absence, const char *what);

#endif
