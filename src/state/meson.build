shared_sources += files(
  'hold.c',
  'journal.c',
  'ledger-file.c',
  'ledger-text.c',
  'ledger.c',
  'outcome.c',
  'run.c',
  'store.c',
)
