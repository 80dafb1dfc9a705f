/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_ACCESS_PARAMETERS_H
#define PMCD_ACCESS_PARAMETERS_H

int pmcd_open_parameters_init(void);
void pmcd_open_parameters_exit(void);

#endif
