/* SPDX-License-Identifier: MIT */
/* All tables for x86, each after its base. */

#define ALL_TABLES
