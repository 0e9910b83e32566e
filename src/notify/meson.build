executable(
  'crontimer-ping',
  ['expectation.c', 'http.c', 'main.c', 'monitor.c'],
  dependencies: [shared, dependency('libcurl', version: '>= 7.63')],
  install: true,
  install_dir: pkglibexecdir,
)
