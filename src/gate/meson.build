shared_sources += files(
  'backlog.c',
  'clock-step.c',
  'gate.c',
)
