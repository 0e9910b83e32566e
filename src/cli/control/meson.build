cli_sources += files('apply.c', 'follow.c', 'notify.c', 'pause.c', 'run.c')
