libfuzzer = get_option('fuzzing') ? ['-fsanitize=fuzzer'] : []

foreach target : ['anacrontab', 'crontab', 'duration', 'except', 'job', 'ledger', 'round-trip']
  program = executable(
    'fuzz-' + target,
    ['fuzz-' + target + '.c', get_option('fuzzing') ? [] : 'replay.c'],
    dependencies: shared,
    link_args: libfuzzer,
    build_by_default: false,
  )
  test('fuzz-' + target, program, args: meson.current_source_dir() / 'corpus' / target, suite: 'fuzz')
endforeach
