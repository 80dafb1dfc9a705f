/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCD_RISCV_FIRMWARE_H
#define PMCD_RISCV_FIRMWARE_H

#include <linux/perf_event.h>

void pmcd_riscv_firmware_init(void);
bool pmcd_riscv_firmware_is_kvm(void);
unsigned int pmcd_riscv_slot(int index);
unsigned int pmcd_riscv_bits(int index);
bool pmcd_riscv_is_software(int index);
u64 pmcd_riscv_used_mask(int index);
bool pmcd_riscv_is_too_narrow(int index);
bool pmcd_riscv_is_usable_general(int index);
bool pmcd_riscv_firmware_configure(int index, const struct perf_event_attr *attr,
				   unsigned long event, u64 data);
void pmcd_riscv_firmware_start(int index);
void pmcd_riscv_firmware_reset(int index);

#endif
