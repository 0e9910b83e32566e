# These take cron's place, so they are put aside. A package, or the switch of a source install, copies them among the units.
cron_units = pkgdatadir / 'units'
cron_service = dialect == 'cronie' ? 'crond.service' : 'cron.service'

install_data('cron.service', rename: cron_service, install_dir: cron_units)
foreach alias : dialect == 'cronie' ? ['cron.service'] : ['crond.service', 'cronie.service']
  install_symlink(alias, pointing_to: cron_service, install_dir: cron_units)
endforeach

configure_file(
  input: 'no-daemon.conf.in',
  output: 'zzzz-crontimer.conf',
  configuration: substitutions,
  install_dir: cron_units / cron_service + '.d',
)
configure_file(
  input: 'follow-cron.conf.in',
  output: 'follow-cron.conf',
  configuration: {'CRON_SERVICE': cron_service},
  install_dir: cron_units / 'crontimer.service.d',
)
