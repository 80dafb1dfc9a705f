# SPDX-License-Identifier: MIT

OUT	?= build/$(or $(notdir $(CROSS_COMPILE:-=)),native)
KDIR	?= /lib/modules/$(shell uname -r)/build
CFLAGS	?= -O2 -g
FFLAGS	?= -O2 -g

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif
ifeq ($(origin FC),default)
FC := $(CROSS_COMPILE)gfortran
endif

OUR_CFLAGS := -std=gnu11 -Iinclude -Wall -Wextra -Wshadow -Wmissing-prototypes \
	      -Wno-missing-field-initializers $(if $(WERROR),-Werror)

# $(call show,CC,file) goes before a command, and prints one short line in its place.
ifeq ($(V),1)
show =
else ifneq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
show = @
else
show = @printf '  %-3s %s\n' $(1) $(2);
endif

HEADERS		:= $(wildcard include/*.h include/*/*.h)
LIB_SOURCES	:= $(wildcard common/*.c lib/*/*.c lib/*/*/*.c)
LIBRARY		:= $(OUT)/libpmcdirect.a
SHARED		:= $(OUT)/libpmcdirect.so.1
OBJECTS		:= $(patsubst %.c,$(OUT)/lib/%.o,$(LIB_SOURCES))
# The shared library's few thread-local variables are in static TLS; see lib/base/error.c.
SHARED_OBJECTS	:= $(filter-out %/base/error.o %/base/memory.o,$(OBJECTS)) \
		   $(OUT)/shared/error.o $(OUT)/shared/memory.o
# Older C libraries keep dlopen() and pthread_once() apart.
LIBS		:= -pthread -ldl
COMMAND		:= $(OUT)/pmcdirect
PLOTTER		:= $(COMMAND)-plot
RECORDER	:= $(COMMAND)-record
EXAMPLES	:= $(patsubst %.c,$(OUT)/%,$(wildcard examples/*.c))
CHECKSUM	:= $(OUT)/examples/checksum
COSTS		:= $(OUT)/costs
GUEST_INIT	:= $(OUT)/selftests/qemu/init

.PHONY: all module test-module client-modules faulty-module module-with-hook lib command \
	fortran examples selftests guest-init costs demo bench bench-native \
	help test test-all test-native lint clean FORCE
.DELETE_ON_ERROR:

# The command knows what each distribution needs in order to build for the running kernel.
KDIR_IS_GIVEN	:= $(filter-out file,$(origin KDIR))
FOR_THIS_KERNEL := $(if $(CROSS_COMPILE)$(KDIR_IS_GIVEN),,yes)
WITHOUT_MODULE	:= echo "The library and the command are in $(OUT), and count through perf."

# The library works without the module. So only one who has named a kernel gets a failure.
all: lib fortran command examples $(if $(KDIR_IS_GIVEN),module)
ifdef FOR_THIS_KERNEL
	@if ! why=$$($(COMMAND) doctor --build 2>&1); then \
		printf '%s\n' "The module is left out, as it cannot be built here:" "$$why"; \
		$(WITHOUT_MODULE); \
	elif ! $(MAKE) --no-print-directory module; then \
		echo "The module is left out, as it does not build for this kernel: see above."; \
		$(WITHOUT_MODULE); \
	fi
else ifndef KDIR_IS_GIVEN
	@echo "The module is left out: a cross build needs KDIR, the folder of the board's kernel."
	@$(WITHOUT_MODULE)
endif

lib: $(LIBRARY) $(SHARED)
command: $(COMMAND)
examples: $(EXAMPLES)
guest-init: $(GUEST_INIT)
costs: $(COSTS)

IN_SELFTESTS = -C selftests OUT=$(abspath $(OUT))

selftests: $(LIBRARY)
	$(MAKE) $(IN_SELFTESTS)

kbuild_make = $(if $(FOR_THIS_KERNEL),install/kbuild.sh,$(MAKE) -C) $(KDIR) M=$(abspath $(OUT)$(2)/$(1))

# Older kernels build a module only beside its source, so it gets a copy made of links.
# The arguments are the source, more for make, and if it is not $(OUT) where the copy goes.
define kbuild
	@test -e $(KDIR)/Makefile || { echo "There are no kernel headers in $(KDIR):" \
		"set KDIR to those of the kernel that you build for." >&2; exit 1; }
	@mkdir -p $(OUT)$(3)/$(dir $(1)) && ln -sfn "$(CURDIR)/include" $(OUT)$(3)/include
	@cp -rsf "$(CURDIR)/$(1)" $(OUT)$(3)/$(dir $(1)) && cp -rsf "$(CURDIR)/common" $(OUT)$(3)
	@find $(OUT)$(3)/$(1) $(OUT)$(3)/common -xtype l -delete
	+$(call kbuild_make,$(1),$(3)) $(if $(WERROR),W=1 KCFLAGS="-Werror $(KCFLAGS)") $(2) modules
endef

module: $(if $(FOR_THIS_KERNEL),$(COMMAND))
	@$(if $(FOR_THIS_KERNEL),$(COMMAND) doctor --build)
	$(call kbuild,kmod)

test-module:
	$(call kbuild,selftests/modules/helper)

# These two build as anyone's modules would, against what is installed.
KERNEL_API := $(abspath $(OUT)/stage)

client-modules:
	+$(MAKE) install-kernel-api DESTDIR=$(KERNEL_API)
	$(call kbuild,examples/kernel,INSTALL_MOD_PATH=$(KERNEL_API))
	$(call kbuild,selftests/modules/client,INSTALL_MOD_PATH=$(KERNEL_API))

# The module again, with a way to make each of its steps fail.
FAULTS := CFLAGS_main.o=-DFAULTS_ARE_HERE PMCDIRECT_PRELUDE=$(CURDIR)/selftests/modules/helper/faults.h

faulty-module:
	$(call kbuild,kmod,$(FAULTS),/faulty)

# The module again, with a hook that is not the best that its kernel offers.
module-with-hook:
	$(call kbuild,kmod,PMCDIRECT_HOOK=$(HOOK),/hooks)
	cp -u $(OUT)/hooks/kmod/pmcdirect.ko $(OUT)/hooks/$(HOOK).ko

LIB_PREREQUISITES := $(wildcard common/*.h lib/*/*.h lib/*/*/*.h) $(HEADERS) Makefile
COMPILE_LIB = $(call show,CC,$<) $(CC) $(OUR_CFLAGS) -I. -fPIC -fvisibility=hidden $(CPPFLAGS) \
	      $(CFLAGS) $(LIB_CFLAGS) -c -o $@ $<

$(OUT)/lib/%.o: %.c $(LIB_PREREQUISITES)
	@mkdir -p $(@D)
	$(COMPILE_LIB)

$(OUT)/shared/%.o: lib/base/%.c $(LIB_PREREQUISITES)
	@mkdir -p $(@D)
	$(COMPILE_LIB) -ftls-model=initial-exec

# A measured function may throw.
$(addprefix $(OUT)/lib/lib/bench/,run.o sample.o threads.o turns.o): private OUR_CFLAGS += -fexceptions

$(LIBRARY): $(OBJECTS)
	$(call show,AR,$@) rm -f $@ && $(AR) rcs $@ $^

$(SHARED): $(SHARED_OBJECTS) lib/libpmcdirect.map
	$(call show,LD,$@) $(CC) $(CFLAGS) $(filter-out -static,$(LDFLAGS)) -shared -o $@ \
		-Wl,-soname,$(@F) -Wl,--version-script=lib/libpmcdirect.map $(SHARED_OBJECTS) $(LIBS)

# The Fortran module is built if FC is gfortran, and compiles for the same CPU as CC. It has a
# library of its own, so that the C library does not need libgfortran.
cpu_of = $(firstword $(subst -, ,$(shell $(1) -dumpmachine 2>/dev/null)))
FORTRAN := $(and $(FC),$(findstring GNU Fortran,$(shell $(FC) --version 2>/dev/null)), \
		 $(filter $(call cpu_of,$(CC)),$(call cpu_of,$(FC))),$(OUT)/fortran)

fortran: $(FORTRAN:=/libpmcdirect_fortran.a)

$(OUT)/fortran/libpmcdirect_fortran.a: include/pmcdirect.F90 Makefile
	@mkdir -p $(@D)
	$(call show,FC,$<) $(FC) -Wall -Wextra $(if $(WERROR),-Werror) -fPIC $(FFLAGS) \
		-J$(@D) -c -o $(@D)/pmcdirect.o $<
	$(call show,AR,$@) rm -f $@ && $(AR) rcs $@ $(@D)/pmcdirect.o

# Some subcommands need packages. Each counts as there if a program can be linked with it.
PKG_CONFIG ?= $(CROSS_COMPILE)pkg-config
if_usable = $(shell flags=$$($(PKG_CONFIG) --cflags --libs $(1) 2>/dev/null) && \
	echo 'int main(void) { return !$(2); }' | $(CC) -w -include $(or $(3),$(1)).h $(CPPFLAGS) $(LDFLAGS) \
	-xc - -o /dev/null $$flags 2>/dev/null && echo $(1))
ifeq ($(origin PACKAGES),undefined)
PACKAGES := $(and $(call if_usable,jansson,json_array()),jansson $(call if_usable,cairo,cairo_version())) \
	$(call if_usable,libdw,dwfl_errno(),elfutils/libdwfl)
endif
has = $(filter $(1),$(PACKAGES))
package_flags = $(if $(call has,$(2)),$(shell $(PKG_CONFIG) $(1) $(call has,$(2))))
sources_in = $(filter-out %/left_out.c,$(wildcard $(1:=/*.c)))

# Only the plotter is linked with Cairo, and only the recorder with elfutils; see tools/base/launch.c.
RECORDER_SOURCES := $(filter-out %/launch.c,$(call sources_in,tools/base tools/record))
PLOTTER_SOURCES := $(filter-out %/launch.c,$(call sources_in,tools/base tools/results tools/plot))
COMMAND_SOURCES := $(filter-out $(addsuffix /%,tools/results tools/plot tools/record),\
	$(wildcard tools/*.c tools/*/*.c)) \
	$(if $(call has,jansson),$(call sources_in,tools/results),tools/results/left_out.c) \
	$(if $(call has,cairo),tools/plot/launch.c,tools/plot/left_out.c) \
	$(if $(call has,libdw),tools/record/launch.c,tools/record/left_out.c)

$(OUT)/tools/plot/%.o $(OUT)/tools/results/%.o: \
	private OUR_CFLAGS += $(call package_flags,--cflags,jansson cairo)

# The roofs are those of the machine, and must not depend on how the command was built.
$(OUT)/tools/roofs/loops.o: private override CFLAGS += -O2 -ffp-contract=fast -fno-sanitize=all

$(OUT)/tools/record/%.o: private OUR_CFLAGS += $(call package_flags,--cflags,libdw)

$(OUT)/tools/%.o: tools/%.c $(wildcard tools/*/*.h) $(LIB_PREREQUISITES)
	@mkdir -p $(@D)
	$(call show,CC,$<) $(CC) $(OUR_CFLAGS) -Itools -I. -D_GNU_SOURCE= $(CPPFLAGS) $(CFLAGS) \
		-c -o $@ $<

# This list changes when a package comes or goes, and then the command is linked again.
$(COMMAND).objects: FORCE
	@mkdir -p $(@D) && echo $(COMMAND_SOURCES:.c=.o) | cmp -s - $@ || echo $(COMMAND_SOURCES:.c=.o) >$@

link_with = $(call show,LD,$@) $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) \
	    $(call package_flags,--libs,$(1)) $(LIBS) -lm

$(COMMAND): $(COMMAND_SOURCES:%.c=$(OUT)/%.o) $(LIBRARY) $(COMMAND).objects \
	    | $(if $(call has,cairo),$(PLOTTER)) $(if $(call has,libdw),$(RECORDER))
	$(call link_with,jansson)

$(PLOTTER): $(PLOTTER_SOURCES:%.c=$(OUT)/%.o) $(LIBRARY)
	@mkdir -p $(@D)
	$(call link_with,jansson cairo)

$(RECORDER): $(RECORDER_SOURCES:%.c=$(OUT)/%.o) $(LIBRARY)
	@mkdir -p $(@D)
	$(call link_with,libdw)

$(EXAMPLES) $(GUEST_INIT): $(OUT)/%: %.c $(LIBRARY)
	@mkdir -p $(@D)
	$(call show,CC,$<) $(CC) $(OUR_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< \
		$(LIBRARY) $(LIBS)

# Each library that is compared adds its -DWITH_ and the flags to build with it.
RIVALS ?= $(shell for name in papi libperf; do pkg-config --exists $$name 2>/dev/null && \
		echo -DWITH_$$name | tr a-z A-Z && pkg-config --cflags --libs $$name; done)

$(COSTS): $(wildcard selftests/costs/*.[ch]) selftests/modules/client/requests.h $(LIBRARY)
	$(call show,CC,$@) $(CC) $(OUR_CFLAGS) -D_GNU_SOURCE $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) \
		-o $@ $(filter-out %.h,$^) $(RIVALS) $(LIBS) -lm

include install/install.mk

# The rig installs everything else that it needs.
PYTHON := $(shell command -v python3 >/dev/null || echo install-python)
.PHONY: install-python
install-python:
	$(if $(filter 0,$(shell id -u)),,sudo) sh -c 'apt-get update; apt-get install -y python3'

ifdef GUEST
demo: $(PYTHON)
	@selftests/qemu/demo $(GUEST)
else
# The checksum's second run only finds out whether this machine has counters.
demo:
	@$(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(CHECKSUM)
	@echo && $(CHECKSUM)
	@$(CHECKSUM) cycles >/dev/null 2>&1 || { echo && selftests/qemu/demo.sh; }
endif

bench: $(PYTHON)
	@selftests/qemu/bench

bench-native: $(COSTS)
	@$(COSTS)

test: $(PYTHON)
	@selftests/qemu/suite

# Guests often sleep or wait, so a third job keeps two cores busy.
test-all: $(PYTHON)
	@selftests/qemu/suite --all --resume --jobs 3

test-native: $(LIBRARY)
	@$(MAKE) -s $(IN_SELFTESTS) install INSTALL_PATH=$(abspath $(OUT))/native-tests \
		TESTS="$(basename $(notdir $(shell grep -l '^.define SAFE_ON_REAL' selftests/*/*.c)))"
	@selftests/native.sh $(OUT)/native-tests $(OUT)/report.txt

lint: $(PYTHON)
	@selftests/qemu/lint

clean:
	rm -rf build

define HELP
Building, into $(OUT):
  make                    the library, the command, the examples, and if it can the module
  make lib                only the library; also: fortran, command, examples, module
  make demo               compares two checksums on this CPU; or with GUEST=arm64, emulated
  make clean              removes all that was built

Installing, into PREFIX=$(PREFIX):
  make install            everything, with the module through DKMS; needs root
  make install-library    all but the module; needs no root with PREFIX=$$HOME/.local
  make install-module     the module as it is built for KDIR, with no DKMS
  make uninstall          undoes install; also: uninstall-library
  make deb                Debian packages; also: rpm, and dist for a tarball

Testing, in emulated machines on Debian 12 or later:
  make test               the selftests; test-all adds every kernel and the long tests
  make lint               the linters
  make bench              what a read, a switch and a sample cost, and how right benchmarks are

Testing, on this machine:
  make test-native        the selftests that are safe on real hardware
  make bench-native       the costs on this CPU
  make selftests          only builds the selftests

Variables: V=1 shows each command. CC, CFLAGS, CPPFLAGS, LDFLAGS, FC, FFLAGS, CROSS_COMPILE,
KDIR, PREFIX, LIBDIR and DESTDIR are as usual. PACKAGES= builds without Jansson, Cairo and
elfutils, and FC= without gfortran.
endef

help:
	@:$(info $(HELP))
