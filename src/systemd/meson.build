shared_sources += files(
  'export-service.c',
  'export-timer.c',
  'drop-ins.c',
  'manager.c',
  'plan.c',
  'unit-file.c',
  'unit-text.c',
)
