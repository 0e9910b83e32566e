apply_sources = files(
  'job-files.c',
  'job-list.c',
  'kicks.c',
  'links.c',
  'match.c',
  'report.c',
  'state.c',
  'units.c',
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
