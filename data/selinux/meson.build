selinux_substitutions = substitutions + {
  'DATADIR': prefix / get_option('datadir'),
  'POLICY_RULES': import('fs').read(dialect + '.cil').strip(),
}
# Labels go by the real path, and Debian 12 still names /lib.
foreach name, path : {'GENERATORDIR': systemd_dirs['systemd_system_generator_dir'], 'UNITDIR': unitdir}
  selinux_substitutions += {name: path.startswith('/lib/') ? '/usr' + path : path}
endforeach

# The module is source text, which semodule compiles against whatever version of the policy a host has.
configure_file(
  input: 'common.cil',
  output: 'crontimer.cil',
  configuration: selinux_substitutions,
  install_dir: get_option('datadir') / 'selinux/packages',
)
configure_file(
  input: 'crontimer-selinux.in',
  output: 'crontimer-selinux',
  configuration: selinux_substitutions,
  install_dir: pkglibexecdir,
  install_mode: 'rwxr-xr-x',
)
