executable('crontimer-exec', 'main.c', dependencies: shared, install: true, install_dir: pkglibexecdir)
