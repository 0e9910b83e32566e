/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/history-entry.h"
#include "base/alloc.h"
#include "base/text.h"
#include "state/journal.h"

void history_entry_done(HistoryEntry *entry) {
    free(TAKE_PTR(entry->job));
    free(TAKE_PTR(entry->user));
    free(TAKE_PTR(entry->id));
}

HistoryEntry history_entry_from_run(const Job *job, const Run *run, usec_t now) {
    HistoryEntry entry = {
        .job = xstrdup(job->name),
        .user = xstrdup(job->user),
        .id = run_id(job->name, run),
        .phase = run->result != RESULT_NONE ? PHASE_ENDED
                 : run->started != 0        ? PHASE_RUNNING
                                            : PHASE_WAITING,
        .run = *run,
        .last_slot = run->slot,
        .cpu = NOT_KNOWN,
        .memory = NOT_KNOWN,
        .tries = NOT_KNOWN,
    };

    if (run->started == 0)
        entry.run.lateness = NOT_KNOWN;
    if (entry.phase == PHASE_RUNNING)
        entry.run.duration = MAX(now - run->started, 0);
    else if (run->started == 0 || run->result == RESULT_INTERRUPTED)
        entry.run.duration = NOT_KNOWN;
    return entry;
}

bool history_entry_from_journal(const Reader *reader, HistoryEntry *ret) {
    const char *id = reader_text(reader, JOURNAL_MESSAGE_ID);
    int trigger = trigger_from_string(reader_text(reader, JOURNAL_TRIGGER));
    int result = result_from_string(reader_text(reader, JOURNAL_RESULT));
    int reason = skip_from_string(reader_text(reader, JOURNAL_REASON));
    HistoryEntry entry = {
        .phase = streq(id, MESSAGE_SKIPPED) ? PHASE_SKIPPED
                 : result > RESULT_NONE     ? PHASE_ENDED
                                            : PHASE_LOST,
        .run =
            {
                .trigger = (Trigger)MAX(trigger, 0),
                .result = (Result)MAX(result, 0),
                .status = (int)reader_number(reader, result == RESULT_SIGNAL ? JOURNAL_SIGNAL : JOURNAL_EXIT_STATUS, 0),
                .lateness = reader_number(reader, JOURNAL_LATENESS, NOT_KNOWN),
                .duration = reader_number(reader, JOURNAL_DURATION, NOT_KNOWN),
            },
        .reason = (Skip)MAX(reason, 0),
        .cpu = reader_number(reader, JOURNAL_CPU, NOT_KNOWN),
        .memory = reader_number(reader, JOURNAL_MEMORY, NOT_KNOWN),
        .tries = reader_number(reader, JOURNAL_TRIES, NOT_KNOWN),
    };
    Run *run = &entry.run;

    if (parse_utc(reader_text(reader, JOURNAL_SLOT), &run->slot) < 0)
        return false;
    if (parse_utc(reader_text(reader, JOURNAL_LAST_SLOT), &entry.last_slot) < 0)
        entry.last_slot = run->slot;

    /* The end of an interrupted run is recorded at some later time. */
    if (streq(id, MESSAGE_STARTED) || run->duration != NOT_KNOWN)
        run->started = reader->time - MAX(run->duration, 0);
    else if (entry.phase == PHASE_ENDED && run->lateness != NOT_KNOWN && run->trigger != TRIGGER_REPEAT)
        run->started = run->slot * USEC_PER_SEC + run->lateness;

    entry.job = xstrdup(reader_text(reader, JOURNAL_JOB));
    entry.user = xstrdup(reader_text(reader, JOURNAL_USER));
    entry.id = xstrdup(reader_text(reader, JOURNAL_RUN_ID));
    *ret = entry;
    return true;
}

usec_t history_entry_time(const HistoryEntry *entry) {
    return entry->run.started ?: entry->run.slot * USEC_PER_SEC;
}

bool history_entry_is_failure(const HistoryEntry *entry) {
    return result_is_failure(entry->run.result) || entry->reason == SKIP_ACCOUNT || entry->reason == SKIP_DEPENDENCY;
}

static json_t *number_or_null(int64_t value) {
    return value == NOT_KNOWN ? json_null() : json_integer(value);
}

json_t *history_entry_to_json(const HistoryEntry *entry, const Zone *zone) {
    static const char *const phase_names[] = {
        [PHASE_SKIPPED] = "skipped",
        [PHASE_RUNNING] = "running",
        [PHASE_WAITING] = "waiting",
        [PHASE_LOST] = "unknown",
    };
    const Run *run = &entry->run;
    bool exited = run->result == RESULT_SUCCESS || run->result == RESULT_FAILURE;
    json_t *object = json_object();

    json_set(object, "job", json_text(entry->job));
    json_set(object, "run_id", json_text(entry->id));
    json_set(object, "slot", json_utc(run->slot));
    json_set(object, "trigger", json_text(trigger_to_string(run->trigger)));
    json_set(object, "result", json_text(phase_names[entry->phase] ?: result_to_string(run->result)));
    json_set(object, "failed", json_boolean(history_entry_is_failure(entry)));
    if (entry->phase == PHASE_SKIPPED) {
        json_set(object, "last_slot", json_utc(entry->last_slot));
        json_set(object, "reason", json_text(skip_to_string(entry->reason)));
        return object;
    }

    json_set(object, "started", run->started != 0 ? json_start(zone, run->started / USEC_PER_SEC) : json_null());
    json_set(object, "exit_status", number_or_null(exited ? run->status : NOT_KNOWN));
    json_set(object, "signal", number_or_null(run->result == RESULT_SIGNAL ? run->status : NOT_KNOWN));
    json_set(object, "lateness_usec", number_or_null(trigger_is_scheduled(run->trigger) ? run->lateness : NOT_KNOWN));
    json_set(object, "duration_usec", number_or_null(run->duration));
    json_set(object, "cpu_usec", number_or_null(entry->cpu));
    json_set(object, "memory_peak_bytes", number_or_null(entry->memory));
    json_set(object, "tries", number_or_null(entry->tries));
    return object;
}
