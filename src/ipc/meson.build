shared_sources += files(
  'caller.c',
  'frame.c',
  'request.c',
)
