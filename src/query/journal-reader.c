/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "query/journal-reader.h"

#define RECENT_FILES 3

static const char *const field_names[N_JOURNAL_FIELDS] = {
    [JOURNAL_MESSAGE_ID] = "MESSAGE_ID",     [JOURNAL_PID] = "_PID",
    [JOURNAL_JOB] = "CRONTIMER_JOB",         [JOURNAL_OLD_JOB] = "CRONTIMER_OLD_JOB",
    [JOURNAL_USER] = "CRONTIMER_USER",       [JOURNAL_FILE] = "CRONTIMER_FILE",
    [JOURNAL_LINE] = "CRONTIMER_LINE",       [JOURNAL_RUN_ID] = "CRONTIMER_RUN_ID",
    [JOURNAL_SLOT] = "CRONTIMER_SLOT",       [JOURNAL_LAST_SLOT] = "CRONTIMER_LAST_SLOT",
    [JOURNAL_TRIGGER] = "CRONTIMER_TRIGGER", [JOURNAL_LATENESS] = "CRONTIMER_LATENESS_USEC",
    [JOURNAL_RESULT] = "CRONTIMER_RESULT",   [JOURNAL_EXIT_STATUS] = "CRONTIMER_EXIT_STATUS",
    [JOURNAL_SIGNAL] = "CRONTIMER_SIGNAL",   [JOURNAL_DURATION] = "CRONTIMER_DURATION_USEC",
    [JOURNAL_CPU] = "CRONTIMER_CPU_USEC",    [JOURNAL_MEMORY] = "CRONTIMER_MEMORY_PEAK",
    [JOURNAL_TRIES] = "CRONTIMER_TRIES",     [JOURNAL_REASON] = "CRONTIMER_REASON",
    [JOURNAL_REFUSAL] = "CRONTIMER_REFUSAL",
};

typedef struct JournalFile {
    const char *path;
    time_t changed;
    bool archived;
} JournalFile;

static int compare_newest_first(const void *a, const void *b) {
    const JournalFile *x = a, *y = b;

    if (x->archived != y->archived)
        return x->archived - y->archived;
    /* An archived file's name holds its sequence number. */
    return x->changed != y->changed ? (x->changed < y->changed ? 1 : -1) : strcmp(y->path, x->path);
}

static int open_recent(sd_journal **ret) {
    _cleanup_(globfree) glob_t found = {};
    _cleanup_free_ JournalFile *files = NULL;
    const char *paths[RECENT_FILES + 1] = {};
    sd_id128_t machine;
    size_t n = 0;

    int r = sd_id128_get_machine(&machine);
    if (r < 0)
        return r;

    _cleanup_free_ char *pattern =
        xasprintf("{/run,/var}/log/journal/" SD_ID128_FORMAT_STR "/system*.journal{,~}", SD_ID128_FORMAT_VAL(machine));
    if (glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found) != 0)
        return -ENOENT;
    FOREACH_ARRAY(path, found.gl_pathv, found.gl_pathc) {
        struct stat st;

        if (stat(*path, &st) >= 0)
            ARRAY_APPEND(files, n, ((JournalFile){*path, st.st_mtime, strchr(*path, '@')}));
    }
    if (n == 0)
        return -ENOENT;

    qsort(files, n, sizeof *files, compare_newest_first);
    for (size_t i = 0; i < MIN(n, RECENT_FILES); i++)
        paths[i] = files[i].path;
    return sd_journal_open_files(ret, paths, 0);
}

static int open_journal(sd_journal **ret, const char *root, Reach reach) {
    int flags = reach == REACH_USERS ? 0 : SD_JOURNAL_SYSTEM;

    if (root)
        return sd_journal_open_directory(ret, root, flags | SD_JOURNAL_OS_ROOT);
    /* A list of files fails as a whole if one is damaged, or is rotated just then. */
    if (reach == REACH_RECENT && open_recent(ret) >= 0)
        return 0;
    return sd_journal_open(ret, flags | SD_JOURNAL_LOCAL_ONLY);
}

int reader_open(Reader *reader, const char *root, Reach reach) {
    int r = open_journal(&reader->journal, root, reach);

    if (r >= 0)
        r = sd_journal_set_data_threshold(reader->journal, 0);
    return r < 0 ? log_errno(r, "Cannot open the journal") : 0;
}

static void forget_entry(Reader *reader) {
    FOREACH_ARRAY(field, reader->fields, N_JOURNAL_FIELDS)
        free(TAKE_PTR(*field));
}

void reader_done(Reader *reader) {
    forget_entry(reader);
    sd_journal_close(reader->journal);
}

/* A search without one of its matches would believe too much. */
void journal_match(sd_journal *journal, const char *name, const char *value) {
    _cleanup_free_ char *match = xasprintf("%s=%s", name, value);

    if (sd_journal_add_match(journal, match, strlen(match)) < 0)
        out_of_memory();
}

void reader_search(Reader *reader, uid_t sender) {
    _cleanup_free_ char *uid = xasprintf("%u", sender);

    sd_journal_flush_matches(reader->journal);
    journal_match(reader->journal, "_UID", uid);
    reader->searching = false;
}

void reader_match(Reader *reader, JournalField field, const char *value) {
    if (value)
        journal_match(reader->journal, field_names[field], value);
}

static void keep_field(Reader *reader, const char *data, size_t size) {
    const char *equals = memchr(data, '=', size);
    size_t n = equals ? (size_t)(equals - data) : 0;

    for (JournalField field = 0; n > 0 && field < N_JOURNAL_FIELDS; field++)
        if (!reader->fields[field] && *data == *field_names[field] && strncmp(data, field_names[field], n) == 0 &&
            !field_names[field][n]) {
            reader->fields[field] = xstrndup(equals + 1, size - n - 1);
            return;
        }
}

/* `direction` is sd_journal_next() or sd_journal_previous(). Returns 0 at the end. */
static int step(Reader *reader, int (*direction)(sd_journal *)) {
    uint64_t time;

    int r = direction(reader->journal);
    if (r <= 0 || (r = sd_journal_get_realtime_usec(reader->journal, &time)) < 0)
        return r;

    reader->time = (usec_t)time;
    return 1;
}

/* An older entry is not yet the end, since the clock may have been wrong. So look ahead for where the end is. */
static int start_at_tail(Reader *reader, usec_t since) {
    bool any = since > 0 && sd_journal_seek_realtime_usec(reader->journal, (uint64_t)since) >= 0 &&
               step(reader, sd_journal_next) > 0;

    reader->searching = true;
    reader->awaited = any ? reader->time : 0;
    return sd_journal_seek_tail(reader->journal);
}

bool reader_previous(Reader *reader, usec_t since) {
    const void *data;
    size_t size;

    forget_entry(reader);

    int r = reader->searching ? 0 : start_at_tail(reader, since);
    while (r >= 0 && (r = step(reader, sd_journal_previous)) > 0 && reader->time < since && reader->awaited >= since)
        continue;
    if (r < 0)
        log_warning_errno(r, "Cannot read all of the journal");
    if (r <= 0 || reader->time < since)
        return false;

    if (reader->time == reader->awaited)
        reader->awaited = 0;
    SD_JOURNAL_FOREACH_DATA(reader->journal, data, size) {
        keep_field(reader, data, size);
    }
    return true;
}

const char *reader_text(const Reader *reader, JournalField field) {
    return reader->fields[field] ?: "";
}

int64_t reader_number(const Reader *reader, JournalField field, int64_t fallback) {
    uint64_t value;

    return parse_unsigned(reader->fields[field], INSTANT_MAX * USEC_PER_SEC, &value) < 0 ? fallback : (int64_t)value;
}
