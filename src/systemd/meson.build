shared_sources += files(
  'export-service.c',
  'export-timer.c',
  'manager.c',
  'plan.c',
  'unit-text.c',
)
