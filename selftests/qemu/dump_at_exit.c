// SPDX-License-Identifier: MIT
/* For coverage: the harness ends each test with _exit(), which would lose its counts. */
#include <gcov.h>

__attribute__((noreturn)) void __real__exit(int status);
__attribute__((noreturn)) void __wrap__exit(int status);

void __wrap__exit(int status)
{
	__gcov_dump();
	__real__exit(status);
}
