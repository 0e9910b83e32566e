cli_sources += files('chart.c', 'history.c', 'list.c', 'metrics.c', 'status.c')
