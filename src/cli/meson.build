cli_sources = files('apply.c', 'command.c', 'input.c', 'input-job.c', 'input-time.c', 'json.c', 'table.c', 'terminal.c', 'users.c')
foreach folder : ['act', 'migrate', 'monitor', 'preview']
  subdir(folder)
endforeach

cli_dependencies = [shared, jansson, libsmartcols]
cli_library = static_library('cli', cli_sources, dependencies: cli_dependencies)
cli = executable('crontimer', 'main.c', link_with: cli_library, dependencies: cli_dependencies, install: true)
