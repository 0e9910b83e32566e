cli_sources += files(
  'commands.c',
  'compare.c',
  'crons.c',
  'differences.c',
  'dropins.c',
  'files.c',
  'findings.c',
  'hand-back.c',
  'make-up.c',
  'orphans.c',
  'packages.c',
  'pam-rules.c',
  'plan.c',
  'predecessor.c',
  'reading.c',
  'report.c',
  'settings.c',
  'switch.c',
  'take-over.c',
  'trail.c',
)

install_data('crontimer.preset', rename: '80-crontimer.preset', install_dir: systemd_dirs['systemd_system_preset_dir'])
