/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The answer for `history`: runs and skips from the journal, and from the ledgers those that it does not have yet. */

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/act/query.h"
#include "cli/command.h"
#include "cli/monitor/load.h"
#include "cli/monitor/renames.h"
#include "cli/monitor/transcript.h"
#include "crontab/names.h"
#include "state/journal.h"
#include "state/ledger-file.h"

#define RECORDS_MAX 500000

typedef struct Recall {
    const Viewer *viewer;
    const Query *query;
    Roster roster;
    Reader reader;
    Renames renames;
    const char *name; /* NULL for all jobs */
    const Job *job;   /* NULL also if it is gone */
    usec_t now, since, until;

    Record *records;
    size_t n_records;
    Record *latest; /* from the ledgers */
    size_t n_latest;
    Map known; /* by key_of() */
} Recall;

static void recall_done(Recall *recall) {
    FOREACH_ARRAY(record, recall->records, recall->n_records)
        record_done(record);
    free(recall->records);
    FOREACH_ARRAY(record, recall->latest, recall->n_latest)
        record_done(record);
    free(recall->latest);
    map_done(&recall->known);
    renames_done(&recall->renames);
    reader_done(&recall->reader);
    roster_done(&recall->roster);
}

static void search_runs(Recall *recall) {
    Reader *reader = &recall->reader;

    reader_search(reader, 0);
    reader_match(reader, JOURNAL_MESSAGE_ID, MESSAGE_STARTED);
    reader_match(reader, JOURNAL_MESSAGE_ID, MESSAGE_FINISHED);
    reader_match(reader, JOURNAL_MESSAGE_ID, MESSAGE_SKIPPED);
    reader_match(reader, JOURNAL_USER, recall->viewer->name);
}

static const Job *find_by_name(const Roster *roster, const char *name) {
    FOREACH_ARRAY(job, roster->jobs, roster->n_jobs)
        if (streq((*job)->name, name))
            return *job;
    return NULL;
}

/* For the current entry. A run keeps the name that it started with. */
static const char *name_now(const Recall *recall, const char *then) {
    return renames_follow(&recall->renames, then,
                          recall->reader.time - reader_number(&recall->reader, JOURNAL_DURATION, 0));
}

static int load_renamed(Recall *recall) {
    roster_done(&recall->roster);

    int status = roster_load(&recall->roster, recall->viewer, ROSTER_READ, recall->name);
    recall->job = find_by_name(&recall->roster, recall->name);
    return status;
}

/* A job that is gone, or has another name by now, is still known by its full name. */
static int choose_job(Recall *recall, const char *text) {
    recall->job = find_by_name(&recall->roster, text);
    if (!recall->job && job_name_is_valid(text)) {
        search_runs(recall);
        reader_match(&recall->reader, JOURNAL_JOB, text);
        if (reader_previous(&recall->reader, 0)) {
            recall->name = name_now(recall, text);
            return load_renamed(recall);
        }
    }

    int status = recall->job ? EXIT_SUCCESS : roster_find(&recall->roster, text, &recall->job);
    if (recall->job)
        recall->name = recall->job->name;
    return status;
}

static bool is_wanted(const Recall *recall, const Record *record) {
    usec_t first = record_time(record), last = MAX(first, record->last_slot * USEC_PER_SEC);

    return last >= recall->since && first < recall->until &&
           (!(recall->query->flags & QUERY_FAILED) || record_is_failure(record));
}

/* The run id will not do: it changes with the job's name, and a repeat shares it. */
static char *key_of(const Record *record) {
    return xasprintf("%s %jd %jd", record->job, (intmax_t)record->run.slot, (intmax_t)record->run.lateness);
}

/* Takes over the record, unless it is not `final` and another has told of its run. The search meets a run's end
 * before its start. */
static void keep(Recall *recall, Record *record, bool final) {
    _cleanup_free_ char *key = key_of(record);
    void **known = record->phase == PHASE_SKIPPED ? NULL : map_slot(&recall->known, key);

    if ((final || !known || !*known) && is_wanted(recall, record))
        ARRAY_APPEND(recall->records, recall->n_records, TAKE_VALUE(*record, (Record){}));
    if (known)
        *known = recall;
}

static void read_ledger(Recall *recall, const Job *job) {
    _cleanup_(ledger_done) Ledger ledger = {};

    if (ledger_peek(common.root, job->name, &ledger) < 0)
        return;

    FOREACH_ARRAY(run, ledger.open, ledger.n_open)
        ARRAY_APPEND(recall->latest, recall->n_latest, record_from_run(job, run, recall->now));
    /* The journal has a refusal as a skip. */
    if (ledger.last.result != RESULT_NONE && ledger.last.result != RESULT_REFUSED)
        ARRAY_APPEND(recall->latest, recall->n_latest, record_from_run(job, &ledger.last, recall->now));
}

static void read_journal(Recall *recall) {
    _cleanup_(map_done) Map in_ledgers = {};
    Reader *reader = &recall->reader;
    /* One more than is shown tells that there are more. The picture of the host needs them all. */
    size_t enough = recall->name ? recall->query->count + 1 : RECORDS_MAX;

    FOREACH_ARRAY(record, recall->latest, recall->n_latest) {
        _cleanup_free_ char *key = key_of(record);
        *map_slot(&in_ledgers, key) = record;
    }

    search_runs(recall);
    if (recall->name)
        renames_match(&recall->renames, reader, recall->name);

    while (recall->n_records < enough && reader_previous(reader, recall->since)) {
        _cleanup_(record_done) Record record = {};

        if (!record_from_entry(reader, &record))
            continue;

        _cleanup_free_ char *then = TAKE_PTR(record.job);
        record.job = xstrdup(name_now(recall, then));

        _cleanup_free_ char *key = key_of(&record);
        if ((!recall->name || streq(record.job, recall->name)) &&
            !(record.phase == PHASE_LOST && map_get(&in_ledgers, key)))
            keep(recall, &record, /* final= */ record.phase != PHASE_LOST);
    }
    if (recall->n_records >= RECORDS_MAX)
        log_warning("Only the newest %i records were read.", RECORDS_MAX);
}

static int compare_oldest_first(const void *a, const void *b) {
    usec_t x = record_time(a), y = record_time(b);

    return x != y ? (x < y ? -1 : 1) : strcmp(((const Record *)a)->job, ((const Record *)b)->job);
}

static void collect(Recall *recall) {
    if (recall->job)
        read_ledger(recall, recall->job);
    else if (!recall->name)
        FOREACH_ARRAY(job, recall->roster.jobs, recall->roster.n_jobs)
            read_ledger(recall, *job);
    closep(&recall->roster.store_fd);

    /* The journal tells more of a run's end, so it goes first. */
    read_journal(recall);
    FOREACH_ARRAY(record, recall->latest, recall->n_latest)
        keep(recall, record, /* final= */ false);
    if (recall->records)
        qsort(recall->records, recall->n_records, sizeof(Record), compare_oldest_first);
}

static json_t *runs_to_json(Recall *recall) {
    size_t n = MIN(recall->n_records, recall->query->count), first = recall->n_records - n;
    _cleanup_(transcripts_done) Transcripts transcripts = {};
    json_t *runs = json_array();

    for (size_t i = first; i < recall->n_records; i++)
        json_add(runs, record_to_json(&recall->records[i], recall->roster.host->zone));
    for (size_t i = n; (recall->query->flags & QUERY_OUTPUT) && i-- > 0;)
        transcript_add(&transcripts, &recall->reader, &recall->records[first + i], json_array_get(runs, i));
    return runs;
}

/* What a job prints can give away its line. */
static bool may_read_output(const Recall *recall) {
    if (!recall->viewer->name || (recall->job && viewer_may_read(recall->viewer, &recall->job->source)))
        return true;
    log_error("Only root can see that output, since you cannot read the job's line.");
    return false;
}

int answer_history(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(recall_done) Recall recall = {.viewer = viewer, .query = query, .roster = ROSTER_EMPTY};
    bool one_job = *query->job, output = query->flags & QUERY_OUTPUT;

    recall.now = moment_now().realtime;
    time_t until = query->flags & QUERY_UNTIL ? query->until : recall.now / USEC_PER_SEC;
    time_t since = query->flags & QUERY_SINCE ? query->since : one_job ? 0 : until - SEC_PER_DAY;
    recall.since = since * USEC_PER_SEC;
    /* The host's day has an end, so that runs under a wrong clock stay out of it. */
    recall.until = (query->flags & QUERY_UNTIL) || !one_job ? (until + 1) * USEC_PER_SEC : INT64_MAX;

    int status = roster_load(&recall.roster, viewer, ROSTER_READ, query->job);
    if (status != EXIT_SUCCESS)
        return status;
    if (reader_open(&recall.reader, output ? REACH_USERS : REACH_SYSTEM) < 0)
        return EXIT_FAILURE;
    renames_load(&recall.renames, &recall.reader, recall.since);

    status = one_job ? choose_job(&recall, query->job) : EXIT_SUCCESS;
    if (status != EXIT_SUCCESS)
        return status;
    if (output && !may_read_output(&recall))
        return EXIT_FAILURE;
    collect(&recall);

    answer->data = json_object();
    json_set(answer->data, "job", json_text(recall.name));
    json_set(answer->data, "runs", runs_to_json(&recall));
    json_set(answer->data, "more", json_boolean(recall.n_records > query->count));
    if (!one_job) {
        json_set(answer->data, "since", json_utc(since));
        json_set(answer->data, "until", json_utc(until));
        json_set(answer->data, "load", load_to_json(recall.records, recall.n_records, since, until));
    }
    return EXIT_SUCCESS;
}
