#!/bin/sh
# SPDX-License-Identifier: MIT
# On 32-bit Debian or Raspberry Pi OS, installs the headers of a 64-bit kernel, and clang:
# foreign-headers.sh [RELEASE]
#
# The headers' package depends on the 64-bit compiler, which would replace this system's own.
# So the package is made again without that dependency.
set -eu
package=linux-headers-${1:-$(uname -r)}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
cd "$work"

apt-get download "$package:arm64"
dpkg-deb --raw-extract ./*.deb tree
# As a package for all architectures, it also gets this system's own tools for kbuild.
sed -i -E -e 's/^Architecture: .*/Architecture: all/' \
	-e '/^Depends:/ { s/ (gcc|linux-compiler|linux-image)-[^,]*(,|$)//g; s/,$//; }' \
	tree/DEBIAN/control
dpkg-deb --root-owner-group -Znone --build tree headers.deb
apt-get install -y --no-install-recommends ./headers.deb clang lld llvm
