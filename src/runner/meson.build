runner_sources = files(
  'account.c',
  'admission.c',
  'attempt.c',
  'body.c',
  'checkin.c',
  'descendants.c',
  'environment.c',
  'firing.c',
  'mail.c',
  'mailer.c',
  'message.c',
  'output.c',
  'scope.c',
  'session.c',
  'shell.c',
  'supervision.c',
  'supervisor.c',
)
runner_library = static_library('runner', runner_sources, dependencies: [shared, libpam])

runner = executable(
  'crontimer-run',
  'main.c',
  link_with: runner_library,
  dependencies: [shared, libpam],
  install: true,
  install_dir: pkglibexecdir,
)
