cmocka = dependency('cmocka', required: false, disabler: true)
pytest = find_program('pytest-3', 'pytest', required: false, disabler: true)

# CRONTIMER_SHARED has data from outside the project. The tests that need it are skipped where it is missing.
test_environment = {
  'CRONTIMER_BUILD': meson.project_build_root(),
  'CRONTIMER_DATA': meson.current_source_dir() / 'data',
  'CRONTIMER_SHARED': meson.project_source_root() / '..' / 'shared',
}

# Each tests/unit/test-*.c is a program, and each tests/cli/test_*.py a test of its own.
fs = import('fs')
find_tests = ['find', '-maxdepth', '2', '(', '-path', './unit/test-*.c', '-o', '-path', './cli/test_*.py', ')']

foreach file : run_command('env', '-C', meson.current_source_dir(), find_tests, check: true).stdout().split()
  if file.endswith('.c')
    program = executable(
      fs.stem(file),
      file,
      link_with: [apply_library, cli_library, runner_library],
      dependencies: [cli_dependencies, cmocka, libpam],
    )
    test(fs.stem(file), program, suite: 'unit', env: test_environment, timeout: 300)
  else
    test(fs.stem(file), pytest, args: ['-q', files(file)], suite: 'cli', env: test_environment, timeout: 600)
  endif
endforeach

subdir('fuzz')
