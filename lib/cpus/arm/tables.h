/* SPDX-License-Identifier: MIT */
/* All tables for Arm, each after its base. */

#define ALL_TABLES
