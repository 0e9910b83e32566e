cli_sources += files(
  'audit.c',
  'check.c',
  'explain.c',
  'export.c',
  'next.c',
  'simulate-json.c',
  'simulate-table.c',
  'simulate.c',
  'subject.c',
)
