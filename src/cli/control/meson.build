cli_sources += files('apply.c', 'backfill.c', 'fleet.c', 'follow.c', 'shell.c', 'notify.c', 'pause.c', 'run.c')
