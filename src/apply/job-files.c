/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "apply/job-files.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/limits.h"
#include "crontab/names.h"
#include "state/disk.h"
#include "state/journal.h"

#define FORGET_AFTER (90 * SEC_PER_DAY)
/* Of one crontab. Otherwise a user who keeps replacing their jobs would fill /run and /var. */
#define GONE_JOBS_MAX USER_JOBS_MAX

/* A note in MOVES_DIR is one of these, and the name that the job's files still have in /var. */
#define PAUSE_COPIED "p"
#define NO_PAUSE_COPIED "-"

static const char *const state_directories[] = {RUNTIME_LEDGER_DIR, LEDGER_DIR, RUNTIME_PAUSED_DIR, PAUSED_DIR};

typedef struct Move {
    const char *from, *to;
    struct timespec when; /* a file with the new name that has changed since is the job's own; 0 if there can be none */
} Move;

static bool exists(const char *directory, const char *name) {
    return faccessat(AT_FDCWD, path_in(directory, name).text, F_OK, AT_SYMLINK_NOFOLLOW) >= 0;
}

static ShortPath hidden_path(const char *directory, const Move *move) {
    ShortPath path;

    (void)snprintf(path.text, sizeof path.text, "%s/.%s", directory, move->to);
    return path;
}

static bool has_own_file(const char *path, const Move *move) {
    struct stat st;

    return move->when.tv_sec != 0 && lstat(path, &st) >= 0 &&
           (st.st_ctime != move->when.tv_sec ? st.st_ctime > move->when.tv_sec
                                             : st.st_ctim.tv_nsec >= move->when.tv_nsec);
}

/* In two steps, since one job may be taking the name that another gives up. */
static int move_files(const Move *moves, size_t n, const char *directory) {
    FOREACH_ARRAY(move, moves, n)
        if (rename(path_in(directory, move->from).text, hidden_path(directory, move).text) < 0 && errno != ENOENT)
            return -errno;

    FOREACH_ARRAY(move, moves, n) {
        ShortPath hidden = hidden_path(directory, move), to = path_in(directory, move->to);

        if (has_own_file(to.text, move))
            (void)unlink(hidden.text);
        else if (rename(hidden.text, to.text) < 0 && (errno != ENOENT || (unlink(to.text) < 0 && errno != ENOENT)))
            return -errno; /* if the job has no such file, one with the new name is another job's */
    }
    return 0;
}

static void copy_to_run(const char *from, const char *to, const char *name) {
    _cleanup_(buffer_done) Buffer text = {};

    if (read_file_at(AT_FDCWD, path_in(from, name).text, SIZE_MAX, &text) < 0)
        return;

    _cleanup_close_ int directory = open_directory(to, 0700);
    (void)replace_file_at(directory, name, &text, 0600, /* durable= */ false);
}

/* Copies the ledger and the pause to /run, and notes where they came from. */
static void stand_in(const char *name) {
    if (exists(MOVES_DIR, name))
        return;
    if (!exists(RUNTIME_LEDGER_DIR, name))
        copy_to_run(LEDGER_DIR, RUNTIME_LEDGER_DIR, name);

    bool copied = exists(PAUSED_DIR, name) && (mkdir(RUNTIME_PAUSED_DIR, 0700) >= 0 || errno == EEXIST) &&
                  mknod(path_in(RUNTIME_PAUSED_DIR, name).text, S_IFREG | 0600, 0) >= 0;
    if (copied)
        copy_to_run(PAUSED_DIR, RUNTIME_PAUSED_DIR, name); /* its end and reason, if there is room for them */

    Note note;
    (void)snprintf(note.text, sizeof note.text, "%s%s", copied ? PAUSE_COPIED : NO_PAUSE_COPIED, name);
    int r = note_write(path_in(MOVES_DIR, name).text, note.text);
    if (r < 0)
        log_warning_errno(r, "The ledger and the pause of %s follow it only until the next boot", name);
}

void job_files_rename(const Pass *pass) {
    static const char *const directories[] = {RUNTIME_LEDGER_DIR, RUNTIME_PAUSED_DIR, MOVES_DIR, JOB_STORE_DIR};
    _cleanup_free_ Move *moves = NULL;
    size_t n = 0;

    FOREACH_ARRAY(change, pass->changes, pass->n_changes) {
        if (!change_is_rename(change))
            continue;

        /* After a power cut, the list of the last boot's jobs may be older than a move. */
        const char *name = change->before->stored->job.name;
        if (change->before->was == WAS_IN_LAST_BOOT && !exists(LEDGER_DIR, name) && !exists(PAUSED_DIR, name))
            continue;
        stand_in(name);
        ARRAY_APPEND(moves, n, ((Move){name, change->job->name}));
    }

    /* Until the store has the new names, nothing needs memory or room. A pass that ended in between would have the
     * next one move the files again, and lose them. */
    FOREACH_ARRAY(directory, directories, ELEMENTSOF(directories)) {
        int r = move_files(moves, n, *directory);
        if (r < 0)
            log_warning_errno(r, "Cannot carry the files in %s over to their new names", *directory);
    }

    FOREACH_ARRAY(change, pass->changes, pass->n_changes)
        if (change_is_rename(change))
            journal_renamed(change->job, change->before->stored->job.name);
}

static int move_on_disk(const void *argument) {
    _cleanup_(strv_freep) char **names = NULL;

    (void)argument;
    /* A frozen disk holds us here, before we have read what a later pass may change. */
    (void)mkdir(STATE_DIR, 0755);
    int r = list_directory(MOVES_DIR, &names);
    if (r < 0)
        return r;

    size_t n = strv_length(names);
    _cleanup_free_ Note *notes = xcalloc(n, sizeof(Note));
    _cleanup_free_ Move *moves = xcalloc(n, sizeof(Move));
    for (size_t i = 0; i < n; i++) {
        ShortPath path = path_in(MOVES_DIR, names[i]);
        struct stat st;

        if (note_read(path.text, &notes[i]) < 0 || lstat(path.text, &st) < 0)
            return -errno;
        moves[i] = (Move){notes[i].text + 1, names[i], st.st_mtim};
    }

    STRV_FOREACH(path, WORDS(LEDGER_DIR, PAUSED_DIR)) {
        _cleanup_close_ int directory = open(*path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

        r = move_files(moves, n, *path);
        if (r < 0)
            return r;
        (void)fsync(directory);
    }

    for (size_t i = 0; i < n; i++) {
        /* If the copy has gone, the job has been resumed meanwhile. */
        if (*notes[i].text == *PAUSE_COPIED && unlink(path_in(RUNTIME_PAUSED_DIR, names[i]).text) < 0)
            (void)unlink(path_in(PAUSED_DIR, names[i]).text);
        (void)unlink(path_in(MOVES_DIR, names[i]).text);
    }
    return 0;
}

void job_files_rename_on_disk(Pass *pass) {
    _cleanup_(strv_freep) char **names = NULL;

    int r = list_directory(MOVES_DIR, &names);
    if (r >= 0 && *names)
        r = disk_write(move_on_disk, /* argument= */ NULL);
    if (r == -EBUSY || r == -ETIMEDOUT)
        pass->look_again = true;
    else if (r < 0 && r != -EROFS)
        pass_check(pass, log_errno(r, "Cannot carry the files in %s over to their new names", STATE_DIR));
}

typedef struct GoneJob {
    char *name;
    time_t last_seen;
} GoneJob;

/* A name starts with "cron-" and the crontab's, which its user cannot choose. */
static int compare_crontabs(const GoneJob *a, const GoneJob *b) {
    size_t prefix = strlen("cron-");

    return strncmp(a->name, b->name, prefix + strcspn(a->name + prefix, "-") + 1);
}

static int compare_gone_jobs(const void *a, const void *b) {
    time_t x = ((const GoneJob *)a)->last_seen, y = ((const GoneJob *)b)->last_seen;

    return compare_crontabs(a, b) ?: (x < y) - (x > y);
}

static time_t last_seen(const char *name) {
    time_t latest = 0;

    FOREACH_ARRAY(directory, state_directories, ELEMENTSOF(state_directories)) {
        struct stat st;

        if (lstat(path_in(*directory, name).text, &st) >= 0)
            latest = MAX(latest, st.st_mtime);
        else if (errno != ENOENT)
            return INSTANT_MAX;
    }
    return latest;
}

static void forget(const char *name) {
    FOREACH_ARRAY(directory, state_directories, ELEMENTSOF(state_directories))
        (void)unlink(path_in(*directory, name).text);
}

void job_files_forget(const Pass *pass) {
    _cleanup_(map_done) Map seen = {};
    _cleanup_free_ GoneJob *gone = NULL;
    size_t n = 0, kept = 0;

    /* Its time says when to forget the job, and a rare job's last firing is long ago. */
    FOREACH_ARRAY(old, pass->found.old, pass->found.n_old) {
        const char *name = old->stored->job.name;

        if (old->fate != FATE_MATCHED && old->was != WAS_AWAY && exists(LEDGER_DIR, name))
            (void)utimensat(AT_FDCWD, path_in(LEDGER_DIR, name).text, NULL, AT_SYMLINK_NOFOLLOW);
        if (old->fate >= FATE_AWAY)
            *map_slot(&seen, name) = &seen;
    }
    if (pass->host->unread)
        return;

    FOREACH_ARRAY(directory, state_directories, ELEMENTSOF(state_directories)) {
        _cleanup_(strv_freep) char **names = NULL;

        (void)list_directory(*directory, &names);
        STRV_FOREACH(name, names)
            if (!map_get(&pass->host->jobs_by_name, *name) && job_name_is_valid(*name) && !map_get(&seen, *name)) {
                *map_slot(&seen, *name) = &seen;
                ARRAY_APPEND(gone, n, ((GoneJob){xstrdup(*name), last_seen(*name)}));
            }
    }
    if (!gone)
        return;

    qsort(gone, n, sizeof(GoneJob), compare_gone_jobs);
    FOREACH_ARRAY(job, gone, n) {
        kept = job > gone && compare_crontabs(job - 1, job) == 0 ? kept + 1 : 1;
        if (kept > GONE_JOBS_MAX || pass->host->now - job->last_seen >= FORGET_AFTER)
            forget(job->name);
    }
    FOREACH_ARRAY(job, gone, n)
        free(job->name);
}
