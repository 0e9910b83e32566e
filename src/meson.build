shared_sources = []
foreach folder : ['base', 'schedule', 'crontab', 'selinux', 'systemd', 'state', 'gate', 'ipc', 'query', 'analysis']
  subdir(folder)
endforeach

shared_dependencies = [libmd, libsystemd, jansson]
shared_library = static_library('shared', shared_sources, include_directories: includes, dependencies: shared_dependencies)
shared = declare_dependency(link_with: shared_library, include_directories: includes, dependencies: shared_dependencies)

foreach program : ['generator', 'apply', 'runner', 'exec', 'userd', 'spool', 'notify', 'fleet', 'cli']
  subdir(program)
endforeach
