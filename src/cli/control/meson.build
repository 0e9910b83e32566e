cli_sources += files('apply.c', 'follow.c', 'pause.c', 'run.c')
