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
