cli_sources += files('commands.c', 'follow.c', 'pause.c', 'query.c', 'run.c', 'serve.c')
