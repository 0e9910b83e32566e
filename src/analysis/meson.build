shared_sources += files(
  'advice.c',
  'foreign-job.c',
  'hints-command.c',
  'hints-host.c',
  'hints-native.c',
  'hints-program.c',
  'hints-schedule.c',
  'hints-variable.c',
  'lines.c',
  'schedulers.c',
  'simple-command.c',
  'timeline.c',
)
