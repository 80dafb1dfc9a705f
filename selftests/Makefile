# SPDX-License-Identifier: GPL-2.0
# pmcdirect's tests, in kselftest's form. This folder may lie in the project, or in a
# kernel's tree as tools/testing/selftests/pmcdirect. See docs/testing.md.

folder-of = $(abspath $(dir $(firstword $(wildcard $(1)))))

PROJECT := $(call folder-of,../dkms.conf ../../../../drivers/misc/pmcdirect/dkms.conf)
ifeq ($(PROJECT),)
$(error The project is not in drivers/misc/pmcdirect: copy it there, as docs/testing.md says)
endif

# Outside a kernel's tree, kselftest's own files come from Debian's kernel source.
ifeq ($(KSELFTEST),)
override KSELFTEST := $(or $(call folder-of,../lib.mk ../../../../tools/testing/selftests/lib.mk), \
	$(shell qemu/harness),$(error kselftest's lib.mk was not found))
endif

# The project's Makefile builds the library in $(OUT), and the tests go to $(OUTPUT).
OUT	?= $(if $(OUTPUT),$(OUTPUT)/build,$(PROJECT)/build/$(or $(notdir $(CROSS_COMPILE:-=)),native))
OUT	:= $(abspath $(OUT))
OUTPUT	?= $(OUT)/selftests
LIBRARY	:= $(OUT)/libpmcdirect.a
LIBS	?= -pthread -ldl
CFLAGS	?= -O2 -g

# The kernel's own Makefile for selftests installs the runner itself, and exports these.
IN_KERNELS_MAKE := $(BUILD)$(KHDR_INCLUDES)
ifeq ($(IN_KERNELS_MAKE),)
TREE := $(abspath $(or $(INSTALL_PATH),$(OUTPUT)/kselftest_install))
override INSTALL_PATH := $(TREE)/pmcdirect
endif

OVERRIDE_TARGETS := 1
include $(KSELFTEST)/lib.mk

ARCH_FOLDERS_aarch64	:= arch/arm arch/arm64
ARCH_FOLDERS_arm	:= arch/arm arch/armv7
ARCH_FOLDERS_riscv64	:= arch/riscv
ARCH_FOLDERS_x86_64	:= arch/x86
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
# In a kernel's tree the programs are built here, so none may have the name of a folder.
FOLDERS := access command counting interface kapi lifetime perf security \
	$(ARCH_FOLDERS_$(MACHINE))

SOURCES := $(sort $(wildcard $(FOLDERS:%=%/*.c)))
# Each of these is built a second time, as NAME_perf, to count through perf_event_open.
FOR_BOTH := $(shell grep -l '^.define ALSO_THROUGH_PERF' $(SOURCES))

# TESTS="abi scopes" builds, runs and installs only those, in that order.
TESTS ?= $(notdir $(SOURCES:.c=) $(FOR_BOTH:.c=_perf))

TEST_GEN_PROGS		:= $(addprefix $(OUTPUT)/,$(TESTS))
TEST_GEN_PROGS_EXTENDED	:= $(OUTPUT)/bare
EXTRA_CLEAN		:= $(OUTPUT)/kselftest_install $(OUTPUT)/*.o

all: $(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED)

vpath %.c $(FOLDERS) lib

OUR_CFLAGS := -std=gnu11 -D_GNU_SOURCE= -I. -I$(PROJECT)/include \
	-isystem $(KSELFTEST) -pthread -funwind-tables -Wall -Wextra -Wshadow -Wno-sign-compare \
	-Wno-missing-field-initializers $(if $(WERROR),-Werror)

HEADERS := $(wildcard interface/*.h lib/*.h modules/*/*.h $(PROJECT)/include/*.h \
	$(PROJECT)/include/*/*.h)

$(OUTPUT)/%.o: %.c Makefile $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(OUR_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(addprefix $(OUTPUT)/,$(notdir $(FOR_BOTH:.c=_perf.o))): $(OUTPUT)/%_perf.o: %.c Makefile $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(OUR_CFLAGS) -DTHROUGH_PERF=1 $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(TEST_GEN_PROGS) $(TEST_GEN_PROGS_EXTENDED): %: %.o $(LIBRARY)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBRARY) $(LIBS)

# protocol interrupts every instruction of the section "probed", so it gets the library's side of
# the reads in that section. A breakpoint cannot stand everywhere in 32-bit Arm's Thumb code.
PROBED := $(if $(filter arm,$(MACHINE)),,sets/snapshot sets/window part/part perf/terms perf/guards)

$(OUTPUT)/protocol $(OUTPUT)/protocol_perf: $(PROBED:%=$(OUTPUT)/probed/%.o)

$(OUTPUT)/probed/%.o: $(LIBRARY)
	@mkdir -p $(@D)
	$(shell $(CC) -print-prog-name=objcopy) --rename-section .text=probed $(OUT)/lib/lib/shim/$*.o $@

$(LIBRARY): FORCE
	@$(MAKE) -sC $(PROJECT) OUT=$(OUT) CC="$(CC)" $@

# The runner finds "settings" only in a kernel's tree, or an installed one.
run_tests: export kselftest_override_timeout = $(patsubst timeout=%,%,$(file <settings))

# Many boards have only BusyBox. Its timeout lacks an option that the runner uses, and its
# sed would hold back a test's output until the end.
ifeq ($(IN_KERNELS_MAKE),)
install: install_runner
install_runner:
	install -D -t $(TREE) $(KSELFTEST)/run_kselftest.sh
	install -D -t $(TREE)/kselftest $(addprefix $(KSELFTEST)/kselftest/,prefix.pl runner.sh)
	sed -i -e 's,\[ -x /usr/bin/timeout \],/usr/bin/timeout --version >/dev/null 2>\&1,' \
	       -e "s,sed -e 's/^/# /',awk '{ print \"# \" \$$0; fflush() }'," \
	       $(TREE)/kselftest/runner.sh
	printf 'pmcdirect:%s\n' $(TESTS) >$(TREE)/kselftest-list.txt
endif

.PHONY: FORCE install_runner
