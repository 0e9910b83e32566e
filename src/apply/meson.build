apply_sources = files(
  'bulk-start.c',
  'changes.c',
  'drop-in-moves.c',
  'job-files.c',
  'job-list.c',
  'kicks.c',
  'last-pass.c',
  'match.c',
  'pending.c',
  'redraw.c',
  'report.c',
  'store-update.c',
  'units.c',
  'watch.c',
)
apply_library = static_library('apply', apply_sources, dependencies: shared)

executable(
  'crontimer-apply',
  'main.c',
  link_with: apply_library,
  dependencies: shared,
  install: true,
  install_dir: pkglibexecdir,
)
