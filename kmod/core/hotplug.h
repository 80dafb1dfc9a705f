/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_CORE_HOTPLUG_H
#define PMCD_CORE_HOTPLUG_H

int pmcd_clients_attach_cpu(unsigned int cpu);
int pmcd_clients_detach_cpu(unsigned int cpu);
void pmcd_clients_resume(void);

#endif
