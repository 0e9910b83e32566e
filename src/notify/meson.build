executable(
  'crontimer-ping',
  ['expectation.c', 'http.c', 'main.c', 'monitor.c', 'send.c', 'wording.c'],
  dependencies: [shared, dependency('libcurl', version: '>= 7.66')],
  install: true,
  install_dir: pkglibexecdir,
)

executable(
  'crontimer-notify',
  ['backlog.c', 'dispatcher.c', 'lane.c'],
  dependencies: shared,
  install: true,
  install_dir: pkglibexecdir,
)
