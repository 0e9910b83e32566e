/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/monitor/record.h"
#include "base/alloc.h"
#include "base/text.h"
#include "state/journal.h"

void record_done(Record *record) {
    free(TAKE_PTR(record->job));
    free(TAKE_PTR(record->user));
    free(TAKE_PTR(record->id));
}

Record record_from_run(const Job *job, const Run *run, usec_t now) {
    Record record = {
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
        record.run.lateness = NOT_KNOWN;
    if (record.phase == PHASE_RUNNING)
        record.run.duration = MAX(now - run->started, 0);
    else if (run->started == 0 || run->result == RESULT_INTERRUPTED)
        record.run.duration = NOT_KNOWN;
    return record;
}

bool record_from_entry(const Reader *reader, Record *ret) {
    const char *id = reader_text(reader, JOURNAL_MESSAGE_ID);
    int trigger = trigger_from_string(reader_text(reader, JOURNAL_TRIGGER));
    int result = result_from_string(reader_text(reader, JOURNAL_RESULT));
    int reason = skip_from_string(reader_text(reader, JOURNAL_REASON));
    Record record = {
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
    Run *run = &record.run;

    if (parse_utc(reader_text(reader, JOURNAL_SLOT), &run->slot) < 0)
        return false;
    if (parse_utc(reader_text(reader, JOURNAL_LAST_SLOT), &record.last_slot) < 0)
        record.last_slot = run->slot;

    /* The end of an interrupted run is recorded at some later time. */
    if (streq(id, MESSAGE_STARTED) || run->duration != NOT_KNOWN)
        run->started = reader->time - MAX(run->duration, 0);
    else if (record.phase == PHASE_ENDED && run->lateness != NOT_KNOWN && run->trigger != TRIGGER_REPEAT)
        run->started = run->slot * USEC_PER_SEC + run->lateness;

    record.job = xstrdup(reader_text(reader, JOURNAL_JOB));
    record.user = xstrdup(reader_text(reader, JOURNAL_USER));
    record.id = xstrdup(reader_text(reader, JOURNAL_RUN_ID));
    *ret = record;
    return true;
}

usec_t record_time(const Record *record) {
    return record->run.started ?: record->run.slot * USEC_PER_SEC;
}

bool record_is_failure(const Record *record) {
    return result_is_failure(record->run.result) || record->reason == SKIP_ACCOUNT;
}

static json_t *number_or_null(int64_t value) {
    return value == NOT_KNOWN ? json_null() : json_integer(value);
}

json_t *record_to_json(const Record *record, const Zone *zone) {
    static const char *const phase_names[] = {
        [PHASE_SKIPPED] = "skipped",
        [PHASE_RUNNING] = "running",
        [PHASE_WAITING] = "waiting",
        [PHASE_LOST] = "unknown",
    };
    const Run *run = &record->run;
    bool exited = run->result == RESULT_SUCCESS || run->result == RESULT_FAILURE;
    json_t *object = json_object();

    json_set(object, "job", json_text(record->job));
    json_set(object, "run_id", json_text(record->id));
    json_set(object, "slot", json_utc(run->slot));
    json_set(object, "trigger", json_text(trigger_to_string(run->trigger)));
    json_set(object, "result", json_text(phase_names[record->phase] ?: result_to_string(run->result)));
    json_set(object, "failed", json_boolean(record_is_failure(record)));
    if (record->phase == PHASE_SKIPPED) {
        json_set(object, "last_slot", json_utc(record->last_slot));
        json_set(object, "reason", json_text(skip_to_string(record->reason)));
        return object;
    }

    json_set(object, "started", run->started != 0 ? json_start(zone, run->started / USEC_PER_SEC) : json_null());
    json_set(object, "exit_status", number_or_null(exited ? run->status : NOT_KNOWN));
    json_set(object, "signal", number_or_null(run->result == RESULT_SIGNAL ? run->status : NOT_KNOWN));
    json_set(object, "lateness_usec", number_or_null(trigger_is_scheduled(run->trigger) ? run->lateness : NOT_KNOWN));
    json_set(object, "duration_usec", number_or_null(run->duration));
    json_set(object, "cpu_usec", number_or_null(record->cpu));
    json_set(object, "memory_peak_bytes", number_or_null(record->memory));
    json_set(object, "tries", number_or_null(record->tries));
    return object;
}
