shared_sources += files(
  'disk.c',
  'hold.c',
  'journal.c',
  'ledger-file.c',
  'ledger-text.c',
  'ledger.c',
  'outcome.c',
  'pause.c',
  'run.c',
  'store.c',
)
