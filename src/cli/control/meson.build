cli_sources += files('apply.c', 'backfill.c', 'follow.c', 'shell.c', 'notify.c', 'pause.c', 'run.c')
