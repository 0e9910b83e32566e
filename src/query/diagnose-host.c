/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/text.h"
#include "query/diagnose-boot.h"
#include "query/diagnosis.h"
#include "query/drop-in-faults.h"
#include "query/journal-reader.h"
#include "state/journal.h"
#include "systemd/unit-text.h"

/* How far back the journal is read, in time and in records of each kind. */
#define RECENT (SEC_PER_DAY * USEC_PER_SEC)
#define RECENT_ENTRIES 1000
/* An edit younger than this may be on its way. */
#define APPLY_PATIENCE 30
#define LINES_PER_FILE_MAX 20

typedef struct Checkup {
    Diagnosis *diagnosis;
    const Overview *overview;
    const Viewer *viewer;
    const Job *only;
    Map *jobs; /* of the overview, by name */
} Checkup;

/* Debian's cron and cronie write the same file. A search of all processes would find those of containers too. */
static bool other_cron_runs(void) {
    _cleanup_(buffer_done) Buffer pid = {}, name = {};

    if (read_file_at(AT_FDCWD, "/run/crond.pid", 32, &pid) < 0)
        return false;

    _cleanup_free_ char *path = xasprintf("/proc/%lu/comm", strtoul(pid.data, NULL, 10));
    return read_file_at(AT_FDCWD, path, 32, &name) >= 0 && word_in(name.data, "cron\n crond\n");
}

static void check_service(const Checkup *c) {
    const Overview *overview = c->overview;
    Place host = {};

    if (overview->cron_masked)
        diagnosis_add(c->diagnosis, KIND_MASKED, host,
                      "To undo that: systemctl unmask cron crond crontimer && systemctl start crontimer",
                      "Cron is masked, so no job starts.");
    else if (overview->cron_stopped)
        diagnosis_add(c->diagnosis, KIND_STOPPED, host,
                      "To start it, or to see what keeps it from starting: systemctl start cron; systemctl status cron",
                      MAIN_SERVICE " is not active, so no job starts.");
    else if (overview->watch_stopped && !overview->applying)
        diagnosis_add(c->diagnosis, KIND_STOPPED, host, "To start it: systemctl restart " MAIN_SERVICE,
                      WATCH_UNIT " is not active, so edits go unnoticed.");
    else if (overview->visible.scheduled && other_cron_runs())
        diagnosis_add(c->diagnosis, KIND_DOUBLED, host, "Stop it; its PID is in /run/crond.pid.",
                      "A cron daemon runs beside crontimer, so jobs start twice.");

    if (overview->visible.scheduled && !c->viewer->root && !overview->cron_masked && !overview->cron_stopped)
        diagnose_next_boot(c->diagnosis);

    _cleanup_free_ char *words = pause_in_words(&overview->pause_of_all, overview->zone);
    if (overview->all_paused)
        diagnosis_add(c->diagnosis, KIND_PAUSED, host, "To undo that: crontimer resume --all", "All jobs are paused%s.",
                      words);
}

static void check_lines(const Checkup *c, const Crontab *crontab) {
    unsigned n = 0;

    FOREACH_ARRAY(diagnostic, crontab->diagnostics, crontab->n_diagnostics) {
        if (streq_ptr(diagnostic->id, "ignored-file"))
            diagnosis_add(c->diagnosis, KIND_IGNORED, (Place){.file = diagnostic->path}, diagnostic->fix,
                          "Not loaded: %s.", diagnostic->cause);
        if (diagnostic->severity != SEVERITY_ERROR)
            continue;
        if (++n > LINES_PER_FILE_MAX) {
            diagnosis_add(c->diagnosis, KIND_NOT_LOADED, (Place){.file = diagnostic->path},
                          "crontimer check lists them.", "It has more bad lines.");
            return;
        }
        diagnosis_add(c->diagnosis, KIND_NOT_LOADED, (Place){.file = diagnostic->path, .line = diagnostic->line},
                      diagnostic->fix, "Not loaded: %s.", diagnostic->cause);
    }
}

static void check_applied(const Checkup *c, const Crontab *crontab) {
    const Overview *overview = c->overview;
    struct stat st;

    if (!overview->visible.scheduled || overview->applying || overview->cron_stopped || overview->watch_stopped)
        return;

    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs)
        if (viewer_sees(c->viewer, job->user) && !map_get(c->jobs, job->name) && stat(job->source.path, &st) >= 0 &&
            llabs(overview->now.realtime / USEC_PER_SEC - st.st_ctime) > APPLY_PATIENCE)
            diagnosis_add(c->diagnosis, KIND_NOT_LOADED, place_of(job),
                          "Run crontimer apply as root, and see what it says.",
                          "Its line is fine, but has not been scheduled.");
}

static void check_crontabs(const Checkup *c) {
    Host *host = c->overview->visible.host;

    if (c->overview->visible.scheduled && host_load(host) < 0)
        diagnosis_add(c->diagnosis, KIND_NOT_LOADED, (Place){}, "crontimer check names it.",
                      "A crontab cannot be read.");

    FOREACH_ARRAY(crontab, host->crontabs, host->n_crontabs) {
        if (viewer_owns(c->viewer, &(*crontab)->source))
            check_lines(c, *crontab);
        check_applied(c, *crontab);
    }
}

static void add_drop_in_fault(const Diagnostic *fault, const Job *job, void *diagnosis) {
    _cleanup_free_ char *place = xasprintf(fault->line > 0 ? "%s:%u" : "%s", fault->path, fault->line);

    if (fault->severity == SEVERITY_ERROR)
        diagnosis_add(diagnosis, KIND_DROP_IN, place_of(job), fault->fix, "%s: %s.", place, fault->cause);
}

static void check_drop_ins(const Checkup *c) {
    _cleanup_(drop_ins_freep) DropIns *index = drop_ins_load(c->viewer->root);
    _cleanup_(drop_in_review_done) DropInReview review = {index, add_drop_in_fault, c->diagnosis};

    FOREACH_ARRAY(standing, c->overview->standings, c->overview->n_standings)
        drop_in_review_job(&review, standing->job);
}

static void search(const Checkup *c, Reader *reader, const char *id) {
    reader_search(reader, 0);
    reader_match(reader, JOURNAL_MESSAGE_ID, id);
    reader_match(reader, JOURNAL_USER, c->viewer->name);
    reader_match(reader, JOURNAL_JOB, c->only ? c->only->name : NULL);
}

static bool is_new(Map *seen, const char *key) {
    void **slot = map_slot(seen, key);
    bool fresh = !*slot;

    *slot = seen;
    return fresh;
}

/* Only the journal can show this: a ledger that knew of the first start would have refused the second. */
static void check_run_ids(const Checkup *c, Reader *reader) {
    _cleanup_(map_done) Map ids = {}, reported = {};

    search(c, reader, MESSAGE_STARTED);
    for (int n = 0; n < RECENT_ENTRIES && reader_previous(reader, c->overview->now.realtime - RECENT); n++) {
        const char *id = reader_text(reader, JOURNAL_RUN_ID);
        const Job *job = map_get(c->jobs, reader_text(reader, JOURNAL_JOB));
        int trigger = trigger_from_string(reader_text(reader, JOURNAL_TRIGGER));

        if (job && trigger >= 0 && trigger_is_scheduled((Trigger)trigger) && !is_new(&ids, id) &&
            is_new(&reported, job->name))
            diagnosis_add(c->diagnosis, KIND_DOUBLED, place_of(job),
                          "Its ledger was lost in between. Check what the two runs did: crontimer history JOB",
                          "The run %s started twice.", id);
    }
}

static bool file_is_gone(const char *root, const char *file) {
    _cleanup_free_ char *path = path_below(root, file);

    /* The jobs that stand in for the periodic directories have no file. */
    return *file == '/' && access(path, F_OK) < 0 && errno == ENOENT;
}

/* Taking out a line is an everyday edit. A whole crontab goes by crontab -r, or with a package. */
static void check_removals(const Checkup *c, Reader *reader) {
    _cleanup_(map_done) Map seen = {};

    search(c, reader, MESSAGE_REMOVED);
    for (int n = 0; n < RECENT_ENTRIES && reader_previous(reader, c->overview->now.realtime - RECENT); n++) {
        Place place = {.job = reader_text(reader, JOURNAL_JOB), .file = reader_text(reader, JOURNAL_FILE)};
        TimeText when = zone_format(c->overview->zone, reader->time / USEC_PER_SEC);

        if (reader->time > c->overview->now.realtime || map_get(c->jobs, place.job) || !is_new(&seen, place.job))
            continue;
        if (!file_is_gone(c->viewer->root, place.file))
            diagnosis_add(c->diagnosis, KIND_REMOVED, place, NULL, "Its line was taken out on %s.", when.text);
        else
            diagnosis_add(c->diagnosis, KIND_VANISHED, place,
                          "Restore the file. If it was meant to go, this passes after a day.",
                          "Its crontab was found missing on %s.", when.text);
    }
}

void diagnose_host(Diagnosis *diagnosis, const Overview *overview, const Viewer *viewer) {
    _cleanup_(map_done) Map jobs = {};
    Checkup c = {diagnosis, overview, viewer, overview->one_job ? overview->standings->job : NULL, &jobs};
    _cleanup_(reader_done) Reader reader = {};

    FOREACH_ARRAY(standing, overview->standings, overview->n_standings)
        *map_slot(&jobs, standing->job->name) = (void *)standing->job;

    check_service(&c);
    check_drop_ins(&c);
    if (!overview->some_jobs)
        check_crontabs(&c);
    if ((!overview->visible.scheduled && !viewer->root) || reader_open(&reader, viewer->root, REACH_RECENT) < 0)
        return;
    check_run_ids(&c, &reader);
    if (!overview->some_jobs)
        check_removals(&c, &reader);
}
