shared_sources += files(
  'caller.c',
  'frame.c',
  'keeper.c',
  'launch.c',
  'request.c',
)
