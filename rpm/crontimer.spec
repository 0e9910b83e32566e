# SPDX-License-Identifier: LGPL-2.1-or-later

# What rpmlint 2.4 says with its default settings, of packages built on Debian, and why that stays:
#
# zero-length                         An empty cron.deny lets everyone use crontab, as cronie's does.
# non-standard-dir-perm, non-readable The spool and anacron's stamps are private, with the modes that cronie gives them.
# postin-without-ghost-file-creation  A stamp is written by its job's first run.
# unversioned-explicit-provides       dailyjobs has no version, and ours would mean nothing as one of cronie.
# requires-on-release                 The programs share their state, so they must come from one build.
# dangerous-command-in-*              The scriptlets remove only crontimer's own state.
# no-documentation                    That of the module is in the package crontimer.
# no-url-tag, invalid-url             The project has no public address.
# invalid-license                     The name is SPDX's, which Fedora uses, and those settings list no licence.
# no-group-tag, no-buildroot-tag, no-packager-tag, no-signature
#                                     Fedora does without the first two, and its build system adds the others.
# unstripped-binary-or-object, only-non-binary-in-usr-lib
#                                     Debian's rpm splits off no debug package, and Debian 12 has the generator in /lib.
# manpage-not-compressed, no-manual-page-for-binary
#                                     The pages are there, but rpmlint looks for compressed ones, as Fedora's rpm makes.

# Fedora defines all of these. They let the spec be built and checked elsewhere.
%if %{undefined meson}
%global meson meson setup --buildtype=plain --prefix=%{_prefix} --libexecdir=%{_libexecdir} build
%global meson_build meson compile -C build
%global meson_install meson install -C build --destdir %{buildroot}
%global meson_test meson test -C build
%endif
%if %{undefined _unitdir}
%global _unitdir %(pkg-config --variable=systemd_system_unit_dir systemd)
%global _presetdir %(pkg-config --variable=systemd_system_preset_dir systemd)
%global _systemdgeneratordir %(pkg-config --variable=systemd_system_generator_dir systemd)
%global _journalcatalogdir %(pkg-config --variable=catalog_dir systemd)
%global _tmpfilesdir %(pkg-config --variable=tmpfiles_dir systemd)
%endif

%global statedir %{_localstatedir}/lib/crontimer

%bcond_without check
# The tests of the commands need a newer Python and pytest than RHEL 9 has. The C tests run there too.
%if 0%{?rhel} && 0%{?rhel} < 10
%bcond_with pytest
%else
%bcond_without pytest
%endif

Name:           crontimer
Version:        0.5.0
Release:        1%{?dist}
Summary:        Check, preview and convert crontabs for systemd
License:        LGPL-2.1-or-later
# From "meson dist".
Source0:        %{name}-%{version}.tar.xz

BuildRequires:  gcc
BuildRequires:  meson >= 0.63
BuildRequires:  pam-devel >= 1.4
BuildRequires:  pkgconfig(jansson)
BuildRequires:  pkgconfig(libcurl)
BuildRequires:  pkgconfig(libmd)
BuildRequires:  pkgconfig(libpq)
BuildRequires:  pkgconfig(libselinux)
BuildRequires:  pkgconfig(libsystemd) >= 252
BuildRequires:  pkgconfig(smartcols)
BuildRequires:  pkgconfig(systemd)
BuildRequires:  scdoc
BuildRequires:  systemd-rpm-macros
%if %{with check}
BuildRequires:  ca-certificates
BuildRequires:  openssl
BuildRequires:  pkgconfig(cmocka)
%if %{with pytest}
BuildRequires:  python3-pytest
%endif
BuildRequires:  systemd
BuildRequires:  tzdata
%endif
Requires:       tzdata

%description
crontimer turns each line of a crontab into a systemd timer and service, which
neither lose nor double a run when the clocks change.

This package holds the command line tool, and is safe to install beside any
cron. It finds mistakes in crontabs, shows when jobs start, exports them as
standalone units, and reports what a switch to crontimer-cron would change.

%package cron
Summary:        Replacement for cronie and anacron, built on systemd timers
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires(post): %{name}%{?_isa} = %{version}-%{release}
Requires(preun): %{name}%{?_isa} = %{version}-%{release}
Requires(post): (%{name}-selinux = %{version}-%{release} if selinux-policy-base)
Requires:       (%{name}-selinux = %{version}-%{release} if selinux-policy-base)
Requires:       crontabs
Requires:       pam
Requires:       systemd >= 252
Suggests:       /usr/sbin/sendmail
# crontabs requires cronie. Obsoletes would replace it unasked.
Provides:       cronie
Provides:       dailyjobs
# As cronie-anacron does, or the swap would remove the packages that require it.
Provides:       anacron = 2.4
Conflicts:      cronie
Conflicts:      cronie-anacron
Conflicts:      cronie-noanacron

%description cron
crontimer turns each line of a crontab into a systemd timer and service, which
neither lose nor double a run when the clocks change.

This package replaces cronie, anacron and crontab(1), and runs the existing
crontabs as soon as it is installed. It lists the jobs that will behave
differently, and pauses those that cronie never ran.

%package fleet
Summary:        Run each cron job on one of several hosts
Requires:       %{name}-cron%{?_isa} = %{version}-%{release}

%description fleet
This package lets hosts that share a crontab and a PostgreSQL database run each
start of a job on just one of them. The database may be on any host.

%package selinux
Summary:        SELinux policy module for crontimer
BuildArch:      noarch
Requires:       policycoreutils
Requires(post): policycoreutils
Requires(post): selinux-policy-base

%description selinux
This package lets crontimer-cron give jobs the SELinux contexts that cronie
would give them. Without it, no job runs on an enforcing host.

%prep
%autosetup

%build
%meson -Ddialect=cronie -Dfleet=enabled -Dselinux=enabled -Dtests=%{?with_check:true}%{!?with_check:false}
%meson_build

%install
%meson_install
(cd docs && find . -name "*.md" -exec install -D -p -m 0644 {} %{buildroot}%{_docdir}/crontimer/{} \;)

cp -dR %{buildroot}%{_datadir}/crontimer/units/. %{buildroot}%{_unitdir}
# Jobs obey this file, so it must not go with cronie.
cp -p %{buildroot}%{_sysconfdir}/pam.d/crontimer %{buildroot}%{_sysconfdir}/pam.d/crond

install -D -p -m 0644 -t %{buildroot}%{_sysconfdir}/cron.d rpm/0hourly
install -p -m 0644 -t %{buildroot}%{_sysconfdir} rpm/anacrontab
# Without this file or cron.allow, only root may use crontab.
touch %{buildroot}%{_sysconfdir}/cron.deny
install -d %{buildroot}%{_localstatedir}/spool/cron %{buildroot}%{_localstatedir}/spool/anacron %{buildroot}%{statedir}

%check
%if %{with check}
%meson_test %{!?with_pytest:--no-suite cli}
%endif

%post cron
# cronie is erased only after this, and PID 1 still has its unit loaded.
if [ "$1" -eq 1 ]; then
    touch %{statedir}/switching
    %{_bindir}/crontimer migrate --take-over || :
fi

%posttrans cron
# rpm may have labelled the files by the policy as it was before this transaction.
if [ -x %{_libexecdir}/crontimer/crontimer-selinux ]; then
    %{_libexecdir}/crontimer/crontimer-selinux relabel || :
fi
# Not sooner, since cronie's own scriptlet stops and disables crond.service, which by then means ours.
if [ -e %{statedir}/switching ]; then
    systemctl --no-reload preset crontimer.service || :
    if [ -d /run/systemd/system ]; then
        systemctl daemon-reload || :
        if systemctl --quiet is-enabled crontimer.service; then
            systemctl start crontimer.service || :
        fi
    fi
    rm -f %{statedir}/switching
elif [ -d /run/crontimer/active ]; then
    # This starts only what an upgrade has made it want.
    systemctl daemon-reload || :
    systemctl start crontimer.service || :
fi
if [ -d /run/systemd/system ]; then
    systemctl try-restart rsyslog.service 2>/dev/null || :
fi

%preun cron
if [ "$1" -eq 0 ]; then
    %{_bindir}/crontimer migrate --hand-back || :
    systemctl --no-reload disable crontimer.service crontimer-metrics.timer || :
    if [ -d /run/systemd/system ]; then
        systemctl stop 'crontimer-*.socket' 'crontimer-*.timer' 'system-crontimer*.slice' || :
    fi
fi

%postun cron
if [ "$1" -eq 0 ]; then
    rm -rf %{statedir} /run/crontimer
fi
# After an upgrade this has crontimer.service look at the crontabs again, and stops nothing.
if [ -d /run/systemd/system ]; then
    systemctl daemon-reload || :
fi

%transfiletriggerin cron -- %{_datadir}/zoneinfo
# New zone rules may move the clock changes.
if [ -d /run/systemd/system ]; then
    %{_bindir}/crontimer apply >/dev/null || :
fi

%post selinux
%{_libexecdir}/crontimer/crontimer-selinux install || :

%preun selinux
if [ "$1" -eq 0 ]; then
    %{_libexecdir}/crontimer/crontimer-selinux remove || :
fi

%files
%license LICENSE
%{_docdir}/crontimer/
%{_bindir}/crontimer
%{_mandir}/man[17]/crontimer.[17]*
%{_datadir}/bash-completion/completions/crontimer
%{_datadir}/fish/vendor_completions.d/crontimer.fish
%{_datadir}/zsh/site-functions/_crontimer

%files cron
%{_bindir}/crontab
%{_libexecdir}/crontimer/
%exclude %{_libexecdir}/crontimer/crontimer-fleet
%exclude %{_libexecdir}/crontimer/crontimer-selinux
%{_datadir}/crontimer/
%exclude %{_datadir}/crontimer/fleet.sql
%{_systemdgeneratordir}/crontimer-generator
%{_unitdir}/cron*
%{_unitdir}/system-cron.slice
%{_unitdir}/sockets.target.wants/crontimer-*.socket
%{_presetdir}/*-crontimer.preset
%{_tmpfilesdir}/crontimer*.conf
%{_journalcatalogdir}/crontimer*.catalog
%{_mandir}/man[15]/crontab.[15]*
%{_mandir}/man8/crontimer-*.8*
%exclude %{_mandir}/man8/crontimer-fleet.8*
%config(noreplace) %{_sysconfdir}/pam.d/crond
%config(noreplace) %{_sysconfdir}/pam.d/crontimer
%config(noreplace) %{_sysconfdir}/rsyslog.d/00-crontimer.conf
%config(noreplace) %{_sysconfdir}/anacrontab
# Where the admin has deleted it, it must not come back and open crontab to all.
%config(noreplace,missingok) %{_sysconfdir}/cron.deny
%dir %{_sysconfdir}/cron.d
%config(noreplace) %{_sysconfdir}/cron.d/0hourly
%attr(0700,root,root) %dir %{_localstatedir}/spool/cron
%dir %{_localstatedir}/spool/anacron
# cronie-anacron owns these too. Without a second owner they would go with it, and their jobs would run again.
%ghost %attr(0600,root,root) %{_localstatedir}/spool/anacron/cron.daily
%ghost %attr(0600,root,root) %{_localstatedir}/spool/anacron/cron.weekly
%ghost %attr(0600,root,root) %{_localstatedir}/spool/anacron/cron.monthly
%dir %{statedir}

%files fleet
%{_libexecdir}/crontimer/crontimer-fleet
%{_datadir}/crontimer/fleet.sql
%{_mandir}/man8/crontimer-fleet.8*

%files selinux
%dir %{_libexecdir}/crontimer
%{_libexecdir}/crontimer/crontimer-selinux
%{_datadir}/selinux/packages/crontimer.cil

%changelog
* Sat Jan 02 2027 crontimer maintainers <maintainers@users.noreply.crontimer.example> - 0.5.0-1
- See CHANGELOG.md, which has steps for the upgrade.

* Sat Jan 02 2027 crontimer maintainers <maintainers@users.noreply.crontimer.example> - 0.4.0-1
- See CHANGELOG.md, which has steps for the upgrade.

* Sat Jan 02 2027 crontimer maintainers <maintainers@users.noreply.crontimer.example> - 0.3.0-1
- See CHANGELOG.md, which has steps for the upgrade.

* Fri Jan 01 2027 crontimer maintainers <maintainers@users.noreply.crontimer.example> - 0.2.0-1
- See CHANGELOG.md, which has steps for the upgrade.

* Fri Jan 01 2027 crontimer maintainers <maintainers@users.noreply.crontimer.example> - 0.1.0-1
- First release.
