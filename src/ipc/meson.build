shared_sources += files(
  'frame.c',
  'request.c',
)
