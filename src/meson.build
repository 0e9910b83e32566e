shared_sources = []
foreach folder : ['base', 'schedule', 'crontab', 'systemd', 'state', 'gate', 'ipc']
  subdir(folder)
endforeach

shared_library = static_library(
  'shared',
  shared_sources,
  include_directories: includes,
  dependencies: [libmd, libsystemd],
)
shared = declare_dependency(link_with: shared_library, include_directories: includes, dependencies: [libmd, libsystemd])

subdir('generator')
subdir('apply')
subdir('runner')
subdir('cli')
subdir('spool')
subdir('notify')
