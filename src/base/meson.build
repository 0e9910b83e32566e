shared_sources += files(
  'alloc.c',
  'buffer.c',
  'clock.c',
  'dialect.c',
  'digest.c',
  'fs.c',
  'log.c',
  'map.c',
  'process.c',
  'strv.c',
  'text.c',
  'users.c',
)
