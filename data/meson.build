install_data('pam.' + dialect, rename: 'crontimer', install_dir: '/etc/pam.d')
install_data('crontimer.catalog', install_dir: systemd_dirs['catalog_dir'])
install_data('crontimer.preset', rename: '80-crontimer.preset', install_dir: systemd_dirs['systemd_system_preset_dir'])
install_data('crontimer.rules.yml', install_dir: get_option('datadir') / 'doc/crontimer/examples')
install_data('crontimer.tmpfiles', rename: 'crontimer.conf', install_dir: systemd_dirs['tmpfiles_dir'])

configure_file(
  input: 'crontimer-crontab.conf.in',
  output: 'crontimer-crontab.conf',
  configuration: substitutions,
  install_dir: systemd_dirs['tmpfiles_dir'],
)

# The runner tells by this copy whether the admin has edited the file in /etc.
install_data('pam.' + dialect, rename: 'pam.conf', install_dir: pkgdatadir)

# For other programs that know cron. The first must come before any rule that forwards.
install_data('crontimer.rsyslog', rename: '00-crontimer.conf', install_dir: '/etc/rsyslog.d')
if dialect == 'debian'
  install_data('crontimer.logcheck', rename: 'crontimer', install_dir: '/etc/logcheck/ignore.d.paranoid')
  install_data('crontimer.needrestart', rename: 'crontimer.conf', install_dir: '/etc/needrestart/conf.d')
  install_data(
    'crontimer.logwatch',
    rename: 'crontimer',
    install_dir: get_option('datadir') / 'logwatch/scripts/logfiles/cron',
    install_mode: 'rwxr-xr-x',
  )
endif

subdir('selinux')
