libpq = dependency('libpq', version: '>= 11', required: get_option('fleet'))
if not libpq.found()
  subdir_done()
endif

configure_file(
  input: 'schema.sql',
  output: 'schema.inc',
  command: ['sh', '-c', 'od -A n -v -t u1 "$0" | sed "s/[0-9][0-9]*/&,/g"', '@INPUT@'],
  capture: true,
)
executable(
  'crontimer-fleet',
  ['claim.c', 'database.c', 'main.c', 'request.c'],
  dependencies: [shared, libpq],
  install: true,
  install_dir: pkglibexecdir,
)
install_data('schema.sql', rename: 'fleet.sql', install_dir: get_option('datadir') / 'crontimer')
