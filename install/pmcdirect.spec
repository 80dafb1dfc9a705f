# SPDX-License-Identifier: MIT
# "make rpm" defines the version.
%bcond_without fortran

Name:		pmcdirect
Version:	%{version}
Release:	1%{?dist}
Summary:	Direct reads of the CPU's performance counters
License:	MIT
Source0:	%{name}-%{version}.tar.gz
BuildRequires:	gcc make pkgconfig(cairo) pkgconfig(jansson) pkgconfig(libdw)
%if %{with fortran}
BuildRequires:	gcc-gfortran
%endif
Recommends:	libpfm %{name}-dkms

%global debug_package	%{nil}
%global folders		PREFIX=/usr LIBDIR=%{_libdir}
%global compilers	FC=%{?with_fortran:gfortran}
%global module_source	/usr/src/%{name}-%{version}

%description
pmcdirect lets a program read the CPU's performance counters with no system
call, beside perf and the NMI watchdog. This package has the shared library and
the command.

%package devel
Summary:	Headers, static library and manual of libpmcdirect
Requires:	%{name}%{?_isa} = %{version}-%{release}

%description devel
What it takes to compile a program that reads counters with pmcdirect.

%package dkms
Summary:	The kernel module of pmcdirect, for DKMS
License:	GPL-2.0-only AND MIT
BuildArch:	noarch
Requires:	dkms gcc make kmod shadow-utils
Requires(preun):	dkms
Recommends:	%{name} kernel-devel

%description dkms
The module's source, which DKMS builds for each kernel whose headers are
installed. Members of the group pmcdirect may then count.

%prep
%setup -q

%build
%{?set_build_flags}
make %{?_smp_mflags} %{folders} %{compilers} V=1 lib fortran command

%install
make %{folders} %{compilers} DESTDIR=%{buildroot} install
rm -r %{buildroot}/usr/share/%{name}

%preun dkms
if [ "$1" = 0 ]; then
	%{module_source}/install/system.sh stop || echo "The module stays loaded until the next boot."
fi
dkms remove -m %{name} -v %{version} --all || :

%postun dkms
if [ "$1" = 0 ]; then
	rm -f /etc/modprobe.d/pmcdirect-open-access.conf
fi

# This runs after the old package has gone, which may have had the same version.
%posttrans dkms
dkms add -m %{name} -v %{version} || :
for headers in /lib/modules/*/build; do
	if [ -e "$headers" ]; then
		dkms install -m %{name} -v %{version} -k "$(basename "${headers%%/build}")" || :
	fi
done
# A module that cannot be loaded yet, for want of a key or a reboot, is still installed.
%{module_source}/install/system.sh start || :

%files
%license LICENSES/MIT
%doc CHANGELOG.md README.md docs
/usr/bin/%{name}
/usr/libexec/%{name}
%{_libdir}/lib%{name}.so.1
# Version 0.1.0 brought these two, and the programs that were linked with it need them.
# As ghosts they are never installed, but an upgrade leaves them, and a removal deletes them.
%ghost %attr(777,root,root) %{_libdir}/lib%{name}.so.0
%ghost %attr(755,root,root) %{_libdir}/lib%{name}.so.0.1.0
/usr/share/bash-completion/completions/%{name}
/usr/share/man/man[14]/*

%files devel
/usr/include/*
%{_libdir}/cmake/%{name}
%{_libdir}/lib%{name}.a
%{_libdir}/lib%{name}.so
%{_libdir}/pkgconfig/%{name}*.pc
%{_libdir}/%{name}
/usr/share/man/man3/*

%files dkms
%license LICENSES/*
%{module_source}
/usr/lib/dracut/dracut.conf.d/%{name}.conf
/usr/lib/modules-load.d/%{name}.conf
/usr/lib/udev/rules.d/60-%{name}.rules
