/* SPDX-License-Identifier: GPL-2.0 */
/* A fixture that runs a case once in thread scope, and once in process scope. */
#ifndef SELFTESTS_TASK_SCOPES_H
#define SELFTESTS_TASK_SCOPES_H

#include "lib/helpers.h"

FIXTURE(scope) { };
FIXTURE_SETUP(scope) { }
FIXTURE_TEARDOWN(scope) { }

FIXTURE_VARIANT(scope) {
	enum pmcd_scope scope;
};

FIXTURE_VARIANT_ADD(scope, thread) { PMCD_SCOPE_THREAD };
FIXTURE_VARIANT_ADD(scope, process) { PMCD_SCOPE_PROCESS };

#endif
