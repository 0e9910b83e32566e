executable(
  'crontab',
  ['backup.c', 'changes.c', 'client.c', 'edit.c', 'main.c', 'spool.c', 'table.c', 'verify.c'],
  dependencies: shared,
  install: true,
)
executable(
  'crontimer-spool',
  ['service.c', 'spool.c'],
  dependencies: shared,
  install: true,
  install_dir: pkglibexecdir,
)
