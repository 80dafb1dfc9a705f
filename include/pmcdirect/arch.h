/* SPDX-License-Identifier: MIT */
/* Part of <pmcdirect.h> and <linux/pmcdirect.h>: pmcd__fence() and pmcd__read_slot(). */
#ifndef PMCDIRECT_ARCH_H
#define PMCDIRECT_ARCH_H

#define PMCD_INLINE		static __inline__ __attribute__((__always_inline__, __unused__))
#define pmcd__unlikely(test)	__builtin_expect(!!(test), 0)

#if defined(__aarch64__)
#include "arm64.h"
#elif defined(__arm__)
#include "arm.h"
#elif defined(__x86_64__) || defined(__i386__)
#include "x86.h"
#elif defined(__riscv) && __riscv_xlen == 64
#include "riscv.h"
#else
#error "pmcdirect does not support this architecture"
#endif

#endif
