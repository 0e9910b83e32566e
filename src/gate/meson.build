shared_sources += files(
  'clock-step.c',
  'gate.c',
)
