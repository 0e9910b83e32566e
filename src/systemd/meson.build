shared_sources += files(
  'calendar-lines.c',
  'change-lines.c',
  'drop-ins.c',
  'export-service.c',
  'export-timer.c',
  'manager.c',
  'mask.c',
  'plan.c',
  'timer-drop-ins.c',
  'unit-file.c',
  'unit-text.c',
)
