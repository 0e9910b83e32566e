shared_sources += files(
  'caller.c',
  'claim.c',
  'frame.c',
  'keeper.c',
  'launch.c',
  'request.c',
)
