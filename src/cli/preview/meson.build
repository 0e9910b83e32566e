cli_sources += files(
  'check.c',
  'explain.c',
  'export.c',
  'next.c',
  'simulate-json.c',
  'simulate-table.c',
  'simulate.c',
  'subject.c',
)
