spool_sources = files('spool.c', 'wire.c')

executable(
  'crontab',
  ['backup.c', 'changes.c', 'client.c', 'edit.c', 'main.c', 'table.c', 'verify.c', spool_sources],
  dependencies: shared,
  install: true,
)
executable(
  'crontimer-spool',
  ['quota.c', 'service.c', spool_sources],
  dependencies: shared,
  install: true,
  install_dir: pkglibexecdir,
)
