/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/names.h"
#include "base/alloc.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/text.h"
#include "crontab/slug.h"

#define ORIGIN_MAX 64
#define LABEL_MAX 64
#define SLUG_MAX 32
#define HASH_DIGITS 6

bool job_name_is_valid(const char *name) {
    return startswith(name, JOB_NAME_PREFIX) && strlen(name) <= JOB_NAME_MAX && in_charset(name, ALPHANUMERICAL "_.-");
}

/* Each run of other characters becomes one `filler`. */
static char *sanitize(const char *text, size_t max, char filler, const char *fallback) {
    char *out = xcalloc(max + 1, 1);
    size_t n = 0;

    for (; *text && n < max; text++)
        if (is_alphanumerical(*text) || *text == '_' || (*text == '.' && n > 0))
            out[n++] = *text;
        else if (n > 0 && out[n - 1] != filler)
            out[n++] = filler;

    while (n > 0 && (out[n - 1] == '-' || out[n - 1] == '.'))
        out[--n] = '\0';
    if (n > 0)
        return out;
    free(out);
    return xstrdup(fallback);
}

/* What tells a job from the others of its file; each level adds to the one before. */
typedef enum Identity {
    IDENTITY_LABEL,
    IDENTITY_COMMAND,
    IDENTITY_SCHEDULE,
    N_IDENTITIES,
} Identity;

typedef struct Candidate {
    char *keys[N_IDENTITIES];
    bool shared[N_IDENTITIES];
    bool simple;          /* its first name follows from its path and the key of its command alone */
    const char *recalled; /* that name, or NULL */
} Candidate;

/* Notes a key, and marks all jobs that have it as soon as there are two. */
static void note_key(Map *seen, Candidate *candidate, Identity identity, char *key) {
    void **first = map_slot(&seen[identity], key);

    candidate->keys[identity] = key;
    if (*first)
        candidate->shared[identity] = ((Candidate *)*first)->shared[identity] = true;
    else
        *first = candidate;
}

/* A memo's text has strings with their NULs: for each crontab its path, pairs of a key and a name, and an empty one. */
static const char *next_string(const char *s) {
    return s + strlen(s) + 1;
}

static void put_string(NameMemo *memo, const char *s) {
    if (memo)
        buffer_append(&memo->text, s, strlen(s) + 1);
}

void name_memo_recall(NameMemo *memo, const char *text, size_t size) {
    for (const char *end; (end = memmem(text, size, "\0", 2)); size -= (size_t)(end + 2 - text), text = end + 2)
        *map_slot(&memo->earlier, text) = (char *)next_string(text);
}

void name_memo_done(NameMemo *memo) {
    map_done(&memo->earlier);
    buffer_done(&memo->text);
}

static void recall_names(const char *pairs, const Map *by_key) {
    for (const char *key = pairs, *name; !isempty(key) && *(name = next_string(key)); key = next_string(name)) {
        Candidate *candidate = map_get(by_key, key);

        if (candidate)
            candidate->recalled = name;
    }
}

static char *hashed_name(const char *stem, const char *path, const char *key, unsigned attempt) {
    char counter[12] = "", hash[HASH_DIGITS + 1] = "";

    if (attempt > 0)
        (void)sprintf(counter, "%u", attempt);

    uint64_t digest = digest_strings(path, key, counter, NULL);
    for (size_t i = 0; i < HASH_DIGITS; i++, digest <<= 4)
        hash[i] = "0123456789abcdef"[digest >> 60];
    return text_join(stem, "-", hash, NULL);
}

static bool is_free(const char *name, const Job *job, const Map *taken, const Map *holders) {
    const char *holder = job->source.format == FORMAT_USER ? map_get(holders, name) : NULL;

    return !map_get(taken, name) && (!holder || streq(holder, job->source.path));
}

/* Leaves the candidate simple only if it gets its first name. */
static char *choose_name(const Job *job, Candidate *candidate, const char *origin, Map *repeats, const Map *taken,
                         const Map *holders) {
    _cleanup_free_ char *slug = NULL;
    const char *label = candidate->keys[IDENTITY_LABEL];

    candidate->simple &= !candidate->shared[IDENTITY_COMMAND];
    if (candidate->simple && candidate->recalled && is_free(candidate->recalled, job, taken, holders))
        return xstrdup(candidate->recalled);

    if (!label) {
        _cleanup_free_ char *words = slug_for_command(job->command, path_filename(job->source.path));
        slug = sanitize(words, SLUG_MAX, '-', "job");
    }

    _cleanup_free_ char *stem = text_join(JOB_NAME_PREFIX, origin, "-", label ?: slug, NULL);
    if (label && !candidate->shared[IDENTITY_LABEL] && is_free(stem, job, taken, holders))
        return TAKE_PTR(stem);
    /* The name is the fleet's key, which must not change with the command. */
    if (job->options.fleet && label)
        return NULL;

    /* Lines that are all alike go by their order. The count is kept, so that many of them cost no more each. */
    const char *key = candidate->keys[candidate->shared[IDENTITY_COMMAND] ? IDENTITY_SCHEDULE : IDENTITY_COMMAND];
    uintptr_t first = 0, *attempt = candidate->shared[IDENTITY_SCHEDULE] ? (uintptr_t *)map_slot(repeats, key) : &first;
    for (;;) {
        _cleanup_free_ char *name = hashed_name(stem, job->source.path, key, (unsigned)(*attempt)++);

        if (is_free(name, job, taken, holders))
            return TAKE_PTR(name);
        candidate->simple = false;
    }
}

Map names_parse_holders(char *text) {
    Map holders = {};

    for (char *line; (line = strsep(&text, "\n")) && text;) {
        const char *name = strsep(&line, " ");

        *map_slot(&holders, name) = line;
    }
    return holders;
}

static void reject_namesake(Crontab *crontab, const Job *job) {
    crontab_add_diagnostic(crontab, (Diagnostic){
                                        .line = job->line,
                                        .text = job->text,
                                        .field = FIELD_NONE,
                                        .cause = "this job is under CRON_FLEET, and another has its name; it is not "
                                                 "scheduled",
                                        .fix = "Give each job a name of its own.",
                                    });
}

void names_assign(Crontab *crontab, Map *taken) {
    names_assign_unheld(crontab, taken, &(Map){}, /* memo= */ NULL);
}

void names_assign_unheld(Crontab *crontab, Map *taken, const Map *holders, NameMemo *memo) {
    _cleanup_free_ Candidate *candidates = xcalloc(crontab->n_jobs, sizeof(Candidate));
    _cleanup_free_ char *origin = sanitize(path_filename(crontab->source.path), ORIGIN_MAX,
                                           crontab->source.format == FORMAT_USER ? '_' : '-', "crontab");
    _cleanup_(map_done) Map repeats = {};
    Map seen[N_IDENTITIES] = {};

    for (size_t i = 0; i < crontab->n_jobs; i++) {
        const Job *job = &crontab->jobs[i];

        if (job->label)
            note_key(seen, &candidates[i], IDENTITY_LABEL, sanitize(job->label, LABEL_MAX, '-', "job"));

        char *key = text_join(job->label ?: "", "\n", job->user, "\n", job->command, NULL);
        char *end = key + length_without_trailing_blanks(key, strlen(key));

        candidates[i].simple = !job->label && !*end;
        *end = '\0';
        note_key(seen, &candidates[i], IDENTITY_COMMAND, key);
    }
    if (memo)
        recall_names(map_get(&memo->earlier, crontab->source.path), &seen[IDENTITY_COMMAND]);

    for (size_t i = 0; i < crontab->n_jobs; i++)
        if (candidates[i].shared[IDENTITY_COMMAND]) {
            _cleanup_free_ char *schedule = job_schedule_words(&crontab->jobs[i]);
            const Zone *zone = crontab->jobs[i].options.zone;

            note_key(
                seen, &candidates[i], IDENTITY_SCHEDULE,
                xasprintf("%s\n%s %s", candidates[i].keys[IDENTITY_COMMAND], schedule, zone ? zone_name(zone) : ""));
        }

    size_t n_named = 0;
    put_string(memo, crontab->source.path);
    for (size_t i = 0; i < crontab->n_jobs; i++) {
        Job *job = memmove(&crontab->jobs[n_named], &crontab->jobs[i], sizeof(Job));
        char *name = choose_name(job, &candidates[i], origin, &repeats, taken, holders);

        if (!name) {
            reject_namesake(crontab, job);
            continue;
        }
        job->name = crontab_own(crontab, name);
        *map_slot(taken, job->name) = job;
        n_named++;
        if (candidates[i].simple) {
            put_string(memo, candidates[i].keys[IDENTITY_COMMAND]);
            put_string(memo, name);
        }
    }
    put_string(memo, "");

    for (Identity identity = 0; identity < N_IDENTITIES; identity++) {
        map_done(&seen[identity]);
        for (size_t i = 0; i < crontab->n_jobs; i++)
            free(candidates[i].keys[identity]);
    }
    crontab->n_jobs = n_named;
}
