# SPDX-License-Identifier: MIT
# Part of the Makefile: installing, and making what others install from.

PREFIX		?= /usr/local
LIBDIR		?= $(PREFIX)/lib
VERSION		:= $(shell sed -n 's/^.define PMCD_VERSION\s*"\(.*\)"/\1/p' include/pmcdirect/version.h)
RELEASE		:= pmcdirect-$(VERSION)
TARBALL		:= build/$(RELEASE).tar.gz

INSTALLERS	:= install uninstall install-library uninstall-library

.PHONY: $(INSTALLERS) install-module install-kernel-api dist deb rpm

$(INSTALLERS): export DESTDIR := $(DESTDIR)
$(INSTALLERS): export PREFIX := $(PREFIX:/=)
$(INSTALLERS): export LIBDIR := $(subst //,/,$(LIBDIR))
$(INSTALLERS): export MANIFEST := $(PREFIX)/share/pmcdirect/manifest
$(INSTALLERS): export STAGE := $(OUT)/root
$(INSTALLERS): export OUT := $(OUT)
$(INSTALLERS): export LIBS := $(LIBS)
$(INSTALLERS): export PACKAGES := $(PACKAGES)
$(INSTALLERS): export FORTRAN := $(FORTRAN)
$(INSTALLERS): export VERSION := $(VERSION)

# After "sudo make install", the owner of the source must still be able to remove build/.
GIVE_BUILD_BACK := trap '[ "$$(id -u)" != 0 ] || chown -hR --reference=. build 2>/dev/null || :' EXIT

# With DESTDIR, install and uninstall touch nothing outside that folder.
install: lib fortran command
	@$(GIVE_BUILD_BACK); \
	install/stage.sh && \
	$(if $(DESTDIR),install/files.sh add && install/epilogue.sh,install/machine.sh install)

uninstall:
	@$(if $(DESTDIR),install/files.sh remove,install/machine.sh uninstall)

# All but the module, which needs no root if PREFIX is the user's own.
install-library: lib fortran command
	@$(GIVE_BUILD_BACK); install/library.sh add && \
	install/epilogue.sh "only 'sudo make install' installs it"

uninstall-library:
	@install/library.sh remove

# For a system without DKMS: installs the module that was built for KDIR, and not its source.
install-module: module
	+$(call kbuild_make,kmod) INSTALL_MOD_PATH="$(if $(filter-out /%,$(firstword $(DESTDIR))),$(CURDIR)/)$(DESTDIR)" \
		modules_install

# The headers and symbols that other modules build against. DKMS installs them by itself.
install-kernel-api: module
	@install/kernel-api.sh keep "$(DESTDIR)/lib/modules/$$(cat $(OUT)/kmod/release)/pmcdirect" \
		"" $(OUT)/kmod/Module.symvers

dist:
	@mkdir -p $(dir $(TARBALL))
	@tar -czf $(TARBALL) --sort=name --owner=0 --group=0 --mode=go=rX \
		--exclude=__pycache__ --transform='s,^,$(RELEASE)/,S' \
		.gitignore CHANGELOG.md CMakeLists.txt CONTRIBUTING.md Kconfig LICENSES Makefile \
		README.md dkms.conf common debian docs examples include install kmod lib man selftests tools
	@echo "Made $(TARBALL)"

# Debian's tools read the version from debian/changelog, so that is written into a copy.
deb: dist
	@command -v dh_dkms >/dev/null || \
		{ echo "First run: sudo apt install build-essential debhelper dh-dkms" \
		  "libcairo2-dev libdw-dev libjansson-dev" >&2; exit 1; }
	@rm -rf build/deb && mkdir build/deb && tar -xf $(TARBALL) -C build/deb
	@printf 'pmcdirect (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' \
		$(VERSION) $(VERSION) "$$(sed -n 's/^Maintainer: //p' debian/control)" "$$(date -R)" \
		>build/deb/$(RELEASE)/debian/changelog
	cd build/deb/$(RELEASE) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign \
		$(if $(FORTRAN),,--build-profiles=pkg.pmcdirect.nofortran)
	@echo "Install them with: sudo apt install ./build/deb/*.deb"

rpm: dist
	@command -v rpmbuild >/dev/null || \
		{ echo "First run: sudo dnf install rpm-build gcc make cairo-devel" \
		  "elfutils-devel jansson-devel" >&2; exit 1; }
	@rm -rf build/rpm
	MAKEFLAGS= rpmbuild -bb install/pmcdirect.spec $(RPMFLAGS) --define "version $(VERSION)" \
		$(if $(FORTRAN),,--without fortran) \
		--define "_topdir $(CURDIR)/build/rpm" --define "_sourcedir $(CURDIR)/build"
	@echo "Install them with: sudo dnf install ./build/rpm/RPMS/*/*.rpm"
