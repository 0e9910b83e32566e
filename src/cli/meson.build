cli_sources = files('ask.c', 'command.c', 'confirm.c', 'fleet.c', 'input-time.c', 'input.c', 'json.c', 'table.c', 'terminal.c', 'view.c')
foreach folder : ['control', 'migrate', 'monitor', 'preview']
  subdir(folder)
endforeach

cli_dependencies = [shared, libsmartcols]
cli_library = static_library('cli', cli_sources, dependencies: cli_dependencies)
cli = executable('crontimer', 'main.c', link_with: cli_library, dependencies: cli_dependencies, install: true)
