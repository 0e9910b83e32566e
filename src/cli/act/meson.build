cli_sources += files('commands.c', 'follow.c', 'pause.c', 'query.c', 'run.c', 'serve.c')

configure_file(
  input: 'crontimer-user@.service.in',
  output: 'crontimer-user@.service',
  configuration: substitutions,
  install_dir: unitdir,
)
install_data('crontimer-user.socket', install_dir: unitdir)
foreach wanting : ['sockets.target.wants', 'crontimer.service.wants']
  install_symlink('crontimer-user.socket', pointing_to: '../crontimer-user.socket', install_dir: unitdir / wanting)
endforeach
