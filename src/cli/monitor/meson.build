cli_sources += files('chart.c', 'fleet.c', 'history.c', 'list.c', 'metrics.c', 'status.c')
