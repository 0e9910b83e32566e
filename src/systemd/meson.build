shared_sources += files(
  'manager.c',
  'plan.c',
  'unit-text.c',
)
