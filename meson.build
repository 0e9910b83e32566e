# SPDX-License-Identifier: LGPL-2.1-or-later

project(
  'crontimer',
  'c',
  version: '0.5.0',
  license: 'LGPL-2.1-or-later',
  meson_version: '>= 0.63',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'b_pie=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-D_TIME_BITS=64',
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    '-Wno-format-nonliteral',
    '-fstack-protector-strong',
    '-ffunction-sections',
    '-fdata-sections',
  ),
  language: 'c',
)
# Each program takes from the shared code, and loads of the libraries, only what it calls.
add_project_link_arguments(
  '-Wl,--gc-sections',
  '-Wl,-z,relro,-z,now',
  cc.get_supported_link_arguments('-Wl,-z,pack-relative-relocs'),
  language: 'c',
)

libmd = dependency('libmd')
libsystemd = dependency('libsystemd', version: '>= 252')
libpam = cc.find_library('pam')
jansson = dependency('jansson', version: '>= 2.13')
libsmartcols = dependency('smartcols')
systemd = dependency('systemd')
# Only its headers: it is loaded on a host that has SELinux.
libselinux = dependency('libselinux', required: get_option('selinux'))

prefix = get_option('prefix')
bindir = prefix / get_option('bindir')
pkglibexecdir = prefix / get_option('libexecdir') / 'crontimer'
pkgdatadir = prefix / get_option('datadir') / 'crontimer'

dialect = get_option('dialect')
if dialect == 'auto'
  # With the other family's PAM file, no job would start.
  dialect = import('fs').exists('/etc/pam.d/system-auth') ? 'cronie' : 'debian'
endif

# Under /usr the distribution decides. systemd also searches /usr/local.
systemd_dirs = {}
foreach variable, below : {
  'systemd_system_unit_dir': 'lib/systemd/system',
  'systemd_system_generator_dir': 'lib/systemd/system-generators',
  'systemd_system_preset_dir': 'lib/systemd/system-preset',
  'catalog_dir': 'lib/systemd/catalog',
  'tmpfiles_dir': 'lib/tmpfiles.d',
}
  systemd_dirs += {variable: prefix == '/usr' ? systemd.get_variable(variable) : prefix / below}
endforeach
unitdir = systemd_dirs['systemd_system_unit_dir']

spooldir = get_option('spooldir')
if spooldir == ''
  spooldir = dialect == 'debian' ? '/var/spool/cron/crontabs' : '/var/spool/cron'
endif

# For @NAME@ in units and manual pages.
substitutions = {
  'BINDIR': bindir,
  'PKGLIBEXECDIR': pkglibexecdir,
  'SPOOL_DIR': spooldir,
  'VERSION': meson.project_version(),
}

config = configuration_data({'DEFAULT_DIALECT': 'DIALECT_' + dialect.to_upper()})
config.set_quoted('PROJECT_VERSION', meson.project_version())
config.set_quoted('SPOOL_DIR', spooldir)
config.set_quoted('BINDIR', bindir)
config.set_quoted('PKGDATADIR', pkgdatadir)
config.set_quoted('APPLY_PATH', pkglibexecdir / 'crontimer-apply')
config.set_quoted('EXEC_PATH', pkglibexecdir / 'crontimer-exec')
config.set_quoted('RUNNER_PATH', pkglibexecdir / 'crontimer-run')
config.set_quoted('ERRAND_PATH', pkglibexecdir / 'crontimer-errand')
config.set_quoted('PING_PATH', pkglibexecdir / 'crontimer-ping')
config.set_quoted('FLEET_PATH', pkglibexecdir / 'crontimer-fleet')
configure_file(output: 'config.h', configuration: config)

includes = include_directories('.', 'src')

subdir('src')
subdir('units')
subdir('data')
subdir('man')
subdir('completions')
if get_option('tests')
  subdir('tests')
endif
