shared_sources += files(
  'job-context.c',
  'kernel.c',
  libselinux.found() ? 'policy.c' : 'policy-fallback.c',
)
