/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "state/outcome.h"
#include "state/notice-queue.h"

/* The notice is on disk before the ledger that says so. If it cannot be kept, the next outcome tries again. */
static void tell(LedgerFile *file, const Job *job, Notice facts, const char *detail) {
    Trouble *trouble = &file->ledger.trouble, after = *trouble;
    bool recovered = facts.event == EVENT_RECOVERED;

    /* Without an audience nothing is counted as told, so a target that is added hears of the next failure. */
    if (facts.event == EVENT_NONE || (recovered ? trouble->since == 0 : !notice_has_audience(job)))
        return;

    if (trouble_note(&after, facts.event, facts.run.trigger, time_now()) && notice_has_audience(job)) {
        _cleanup_(notice_done) Notice notice = notice_new(facts.event, job);

        notice.since = recovered ? trouble->since : after.since;
        notice.count = recovered ? trouble->count : after.count;
        notice.run = facts.run;
        notice.reason = facts.reason;
        notice.last_slot = facts.last_slot;
        notice.usage = facts.usage;
        notice_set(&notice, NOTICE_DETAIL, detail);
        if (notice_queue_add(/* root= */ NULL, &notice) < 0)
            return;
    }
    *trouble = after;
}

static void tell_of_end(LedgerFile *file, const Job *job, const Run *run, const Usage *usage) {
    Event event = event_of_end(run, file->ledger.watermark);

    tell(file, job, (Notice){.event = event, .run = *run, .usage = usage ? *usage : (Usage){}}, /* detail= */ NULL);
}

void record_stuck(LedgerFile *file, const Job *job, const Run *run, const char *how) {
    tell(file, job, (Notice){.event = event_of_long_run(run, file->ledger.watermark), .run = *run}, how);
}

void record_skipped(LedgerFile *file, const Job *job, const Run *run, time_t last, Skip reason, const char *detail) {
    if (reason != SKIP_NOT_DUE && trigger_is_scheduled(run->trigger))
        ledger_note_skipped(&file->ledger, (Skipped){.first = run->slot, .last = last, .reason = reason});
    if (run->trigger == TRIGGER_BACKFILL && reason == SKIP_ELSEWHERE)
        file->ledger.backfill.n_good++;
    journal_skipped(job, run, last, reason, detail);

    Event event = event_of_skip(&file->ledger.trouble, run, reason, file->ledger.watermark);
    tell(file, job, (Notice){.event = event, .run = *run, .reason = reason, .last_slot = last}, detail);
}

void record_ended(LedgerFile *file, const Job *job, const Run *run, time_t window_start, const Usage *usage,
                  const char *refusal) {
    ledger_end_run(&file->ledger, run, moment_now());
    if (run->result == RESULT_SUCCESS && trigger_has_slot(run->trigger))
        ledger_note_success(&file->ledger, (Window){window_start, run->slot}, time_now());

    if (run->result == RESULT_REFUSED) {
        record_skipped(file, job, run, run->slot, SKIP_ACCOUNT, refusal);
        return;
    }
    journal_finished(job, run, usage);
    tell_of_end(file, job, run, usage);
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
        tell_of_end(file, job, &run, /* usage= */ NULL);
    }
}
