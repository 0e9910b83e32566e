scdoc = find_program('scdoc', required: get_option('man'), disabler: true)

find_pages = ['find', '.', '-name', '*.scd', '-printf', '%f\n']
sources = run_command('env', '-C', meson.current_source_dir(), find_pages, check: true).stdout().split()

foreach source : sources
  page = source.split('.scd')[0]
  custom_target(
    page,
    input: configure_file(input: source, output: source, configuration: substitutions),
    output: page,
    # scdoc leaves out the first line that tells man to expect tables.
    command: ['sh', '-c', 'cat "$0" && exec "$1"', files('tables.roff'), scdoc],
    feed: true,
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[-1],
  )
endforeach
