/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "state/outcome.h"

void record_skipped(LedgerFile *file, const Job *job, const Run *run, time_t last, Skip reason, const char *detail) {
    if (reason != SKIP_NOT_DUE && trigger_is_scheduled(run->trigger))
        ledger_note_skipped(&file->ledger, (Skipped){.first = run->slot, .last = last, .reason = reason});
    journal_skipped(job, run, last, reason, detail);
}

void record_ended(LedgerFile *file, const Job *job, const Run *run, time_t window_start, const Usage *usage,
                  const char *refusal) {
    ledger_end_run(&file->ledger, run, moment_now());
    if (run->result == RESULT_SUCCESS && trigger_has_slot(run->trigger))
        ledger_note_success(&file->ledger, (Window){window_start, run->slot}, time_now());

    if (run->result == RESULT_REFUSED)
        record_skipped(file, job, run, run->slot, SKIP_ACCOUNT, refusal);
    else
        journal_finished(job, run, usage);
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
