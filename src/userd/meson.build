executable('crontimer-userd', 'main.c', dependencies: shared, install: true, install_dir: pkglibexecdir)
