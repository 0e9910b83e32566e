cli_sources += files(
  'apply.c',
  'belongings.c',
  'census.c',
  'kicks.c',
  'links.c',
  'match.c',
  'report.c',
  'state.c',
  'units.c',
)
