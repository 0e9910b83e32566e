/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The answer for `history`: runs and skips from the journal, and from the ledgers those that it does not have yet. */

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "crontab/names.h"
#include "query/find-job.h"
#include "query/load.h"
#include "query/query.h"
#include "query/renames.h"
#include "query/transcript.h"
#include "state/journal.h"
#include "state/ledger-file.h"

#define ENTRIES_MAX 500000

typedef struct History {
    const Viewer *viewer;
    const Query *query;
    VisibleJobs visible;
    Reader reader;
    Renames renames;
    const char *name; /* NULL for all jobs */
    const Job *job;   /* NULL also if it is gone */
    usec_t now, since, until;

    HistoryEntry *entries;
    size_t n_entries;
    HistoryEntry *latest; /* from the ledgers */
    size_t n_latest;
    Map known; /* by key_of() */
} History;

static void history_done(History *history) {
    FOREACH_ARRAY(entry, history->entries, history->n_entries)
        history_entry_done(entry);
    free(history->entries);
    FOREACH_ARRAY(entry, history->latest, history->n_latest)
        history_entry_done(entry);
    free(history->latest);
    map_done(&history->known);
    renames_done(&history->renames);
    reader_done(&history->reader);
    visible_jobs_done(&history->visible);
}

static void search_runs(History *history) {
    Reader *reader = &history->reader;

    reader_search(reader, 0);
    reader_match(reader, JOURNAL_MESSAGE_ID, MESSAGE_STARTED);
    reader_match(reader, JOURNAL_MESSAGE_ID, MESSAGE_FINISHED);
    reader_match(reader, JOURNAL_MESSAGE_ID, MESSAGE_SKIPPED);
    reader_match(reader, JOURNAL_USER, history->viewer->name);
}

static const Job *find_by_name(const VisibleJobs *visible, const char *name) {
    FOREACH_ARRAY(job, visible->jobs, visible->n_jobs)
        if (streq((*job)->name, name))
            return *job;
    return NULL;
}

/* For the current entry. A run keeps the name that it started with. */
static const char *name_now(const History *history, const char *then) {
    return renames_follow(&history->renames, then,
                          history->reader.time - reader_number(&history->reader, JOURNAL_DURATION, 0));
}

/* A job that is gone, or has another name by now, is still known by its full name. */
static int choose_job(History *history, const char *text) {
    history->job = find_by_name(&history->visible, text);
    if (!history->job && job_name_is_valid(text)) {
        search_runs(history);
        reader_match(&history->reader, JOURNAL_JOB, text);
        if (reader_previous(&history->reader, 0)) {
            history->name = name_now(history, text);
            visible_jobs_done(&history->visible);
            int status = visible_jobs_load(&history->visible, history->viewer, JOBS_TO_READ, history->name);
            history->job = find_by_name(&history->visible, history->name);
            return status;
        }
    }

    int status =
        history->job ? EXIT_SUCCESS : find_job(history->visible.jobs, history->visible.n_jobs, text, &history->job);
    if (history->job)
        history->name = history->job->name;
    return status;
}

static bool is_wanted(const History *history, const HistoryEntry *entry) {
    usec_t first = history_entry_time(entry), last = MAX(first, entry->last_slot * USEC_PER_SEC);

    return last >= history->since && first < history->until &&
           (!(history->query->flags & QUERY_FAILED) || history_entry_is_failure(entry));
}

/* The run id will not do: it changes with the job's name, and a repeat shares it. */
static char *key_of(const HistoryEntry *entry) {
    return xasprintf("%s %jd %jd", entry->job, (intmax_t)entry->run.slot, (intmax_t)entry->run.lateness);
}

/* Takes over the record, unless it is not `final` and another has told of its run. The search meets a run's end
 * before its start. */
static void keep(History *history, HistoryEntry *entry, bool final) {
    _cleanup_free_ char *key = key_of(entry);
    void **known = entry->phase == PHASE_SKIPPED ? NULL : map_slot(&history->known, key);

    if ((final || !known || !*known) && is_wanted(history, entry))
        ARRAY_APPEND(history->entries, history->n_entries, TAKE_VALUE(*entry, (HistoryEntry){}));
    if (known)
        *known = history;
}

static void read_ledger(History *history, const Job *job) {
    _cleanup_(ledger_done) Ledger ledger = {};

    if (ledger_peek(history->viewer->root, job->name, &ledger) < 0)
        return;

    FOREACH_ARRAY(run, ledger.open, ledger.n_open)
        ARRAY_APPEND(history->latest, history->n_latest, history_entry_from_run(job, run, history->now));
    /* The journal has a refusal as a skip. */
    if (ledger.last.result != RESULT_NONE && ledger.last.result != RESULT_REFUSED)
        ARRAY_APPEND(history->latest, history->n_latest, history_entry_from_run(job, &ledger.last, history->now));
}

static void read_journal(History *history) {
    _cleanup_(map_done) Map in_ledgers = {};
    Reader *reader = &history->reader;
    /* One more than is shown tells that there are more. The picture of the host needs them all. */
    size_t enough = history->name ? history->query->count + 1 : ENTRIES_MAX;

    FOREACH_ARRAY(entry, history->latest, history->n_latest) {
        _cleanup_free_ char *key = key_of(entry);
        *map_slot(&in_ledgers, key) = entry;
    }

    search_runs(history);
    if (history->name)
        renames_match(&history->renames, reader, history->name);

    while (history->n_entries < enough && reader_previous(reader, history->since)) {
        _cleanup_(history_entry_done) HistoryEntry entry = {};

        if (!history_entry_from_journal(reader, &entry))
            continue;

        _cleanup_free_ char *then = TAKE_PTR(entry.job);
        entry.job = xstrdup(name_now(history, then));

        _cleanup_free_ char *key = key_of(&entry);
        if ((!history->name || streq(entry.job, history->name)) &&
            !(entry.phase == PHASE_LOST && map_get(&in_ledgers, key)))
            keep(history, &entry, /* final= */ entry.phase != PHASE_LOST);
    }
    if (history->n_entries >= ENTRIES_MAX)
        log_warning("Only the newest %i records were read.", ENTRIES_MAX);
}

static int compare_oldest_first(const void *a, const void *b) {
    usec_t x = history_entry_time(a), y = history_entry_time(b);

    return x != y ? (x < y ? -1 : 1) : strcmp(((const HistoryEntry *)a)->job, ((const HistoryEntry *)b)->job);
}

static void collect(History *history) {
    if (history->job)
        read_ledger(history, history->job);
    else if (!history->name)
        FOREACH_ARRAY(job, history->visible.jobs, history->visible.n_jobs)
            read_ledger(history, *job);
    closep(&history->visible.store_fd);

    /* The journal tells more of a run's end, so it goes first. */
    read_journal(history);
    FOREACH_ARRAY(entry, history->latest, history->n_latest)
        keep(history, entry, /* final= */ false);
    if (history->entries)
        qsort(history->entries, history->n_entries, sizeof(HistoryEntry), compare_oldest_first);
}

static json_t *runs_to_json(History *history) {
    size_t n = MIN(history->n_entries, history->query->count), first = history->n_entries - n;
    _cleanup_(transcripts_done) Transcripts transcripts = {.root = history->viewer->root};
    json_t *runs = json_array();

    for (size_t i = first; i < history->n_entries; i++)
        json_add(runs, history_entry_to_json(&history->entries[i], history->visible.host->zone));
    for (size_t i = n; (history->query->flags & QUERY_OUTPUT) && i-- > 0;)
        transcript_add(&transcripts, &history->reader, &history->entries[first + i], json_array_get(runs, i));
    return runs;
}

/* What a job prints can give away its line. */
static bool may_read_output(const History *history) {
    if (!history->viewer->name || (history->job && viewer_may_read(history->viewer, &history->job->source)))
        return true;
    log_error("Only root can see that output, since you cannot read the job's line.");
    return false;
}

int answer_history(const Viewer *viewer, const Query *query, Answer *answer) {
    _cleanup_(history_done) History history = {.viewer = viewer, .query = query, .visible = VISIBLE_JOBS_EMPTY};
    bool one_job = *query->job, output = query->flags & QUERY_OUTPUT;

    history.now = moment_now().realtime;
    time_t until = query->flags & QUERY_UNTIL ? query->until : history.now / USEC_PER_SEC;
    time_t since = query->flags & QUERY_SINCE ? query->since : one_job ? 0 : until - SEC_PER_DAY;
    history.since = since * USEC_PER_SEC;
    /* The host's day has an end, so that runs under a wrong clock stay out of it. */
    history.until = (query->flags & QUERY_UNTIL) || !one_job ? (until + 1) * USEC_PER_SEC : INT64_MAX;

    int status = visible_jobs_load(&history.visible, viewer, JOBS_TO_READ, query->job);
    if (status != EXIT_SUCCESS)
        return status;
    if (reader_open(&history.reader, viewer->root, output ? REACH_USERS : REACH_SYSTEM) < 0)
        return EXIT_FAILURE;
    renames_load(&history.renames, &history.reader, history.since);

    status = one_job ? choose_job(&history, query->job) : EXIT_SUCCESS;
    if (status != EXIT_SUCCESS)
        return status;
    if (output && !may_read_output(&history))
        return EXIT_FAILURE;
    collect(&history);

    answer->data = json_object();
    json_set(answer->data, "job", json_text(history.name));
    json_set(answer->data, "runs", runs_to_json(&history));
    json_set(answer->data, "more", json_boolean(history.n_entries > query->count));
    if (!one_job) {
        json_set(answer->data, "since", json_utc(since));
        json_set(answer->data, "until", json_utc(until));
        json_set(answer->data, "load", load_to_json(history.entries, history.n_entries, since, until));
    }
    return EXIT_SUCCESS;
}
