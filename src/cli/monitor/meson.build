cli_sources += files(
  'chart.c',
  'commands.c',
  'diagnose-host.c',
  'diagnose-job.c',
  'finding.c',
  'history.c',
  'list.c',
  'load.c',
  'metrics.c',
  'overview.c',
  'reader.c',
  'recall.c',
  'record.c',
  'renames.c',
  'roster.c',
  'status.c',
  'transcript.c',
  'view.c',
)

configure_file(
  input: 'crontimer-metrics.service.in',
  output: 'crontimer-metrics.service',
  configuration: substitutions,
  install_dir: unitdir,
)
install_data('crontimer-metrics.timer', install_dir: unitdir)
install_data('crontimer.catalog', install_dir: systemd_dirs['catalog_dir'])
install_data('crontimer.rules.yml', install_dir: get_option('datadir') / 'doc/crontimer/examples')
