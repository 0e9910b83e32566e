/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "state/outcome.h"

void record_skipped(LedgerFile *file, const Job *job, const Run *run, time_t last, Skip reason, const char *detail) {
    if (reason != SKIP_NOT_DUE && trigger_is_scheduled(run->trigger))
        ledger_note_skipped(&file->ledger, (Skipped){.first = run->slot, .last = last, .reason = reason});
    journal_skipped(job, run, last, reason, detail);
}

void record_interrupted(LedgerFile *file, const Job *job) {
    Ledger *ledger = &file->ledger;

    for (size_t i = 0; i < ledger->n_open;) {
        Run run = ledger->open[i];

        if (ledger_file_is_alive(file, &run)) {
            i++;
            continue;
        }
        run.result = RESULT_INTERRUPTED;
        ledger_end_run(ledger, &run, (Moment){.monotonic = ledger->ended});
        journal_finished(job, &run, /* usage= */ NULL);
    }
}
