spool_sources = files('spool.c', 'wire.c')

executable(
  'crontab',
  ['backup.c', 'changes.c', 'client.c', 'edit.c', 'main.c', 'table.c', 'verify.c', spool_sources],
  dependencies: shared,
  install: true,
)
executable(
  'crontimer-spool',
  ['quota.c', 'service.c', spool_sources],
  dependencies: shared,
  install: true,
  install_dir: pkglibexecdir,
)

install_data('crontimer-crontab.socket', install_dir: unitdir)
foreach file, directory : {'crontimer-crontab@.service': unitdir, 'crontimer-crontab.conf': systemd_dirs['tmpfiles_dir']}
  configure_file(input: file + '.in', output: file, configuration: substitutions, install_dir: directory)
endforeach
foreach wanted_by : ['sockets.target', 'crontimer.service']
  install_symlink(
    'crontimer-crontab.socket',
    pointing_to: '../crontimer-crontab.socket',
    install_dir: unitdir / wanted_by + '.wants',
  )
endforeach
