/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "apply/match.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/map.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/slug.h"

typedef enum Part {
    PART_NAME = 1 << 0,
    PART_LABEL = 1 << 1,
    PART_COMMAND = 1 << 2,
    PART_SCHEDULE = 1 << 3,
    PART_DETAILS = 1 << 4, /* the input and the variables */
    PART_SLUG = 1 << 5,
    PART_LINE = 1 << 6,
    IN_ANY_FILE = 1 << 7, /* of the same kind */
} Part;

typedef struct Likeness {
    Part parts;
    bool must_be_unique; /* a weak sign counts only if it leaves no choice */
} Likeness;

/* Strongest first. The name comes late: among lines with one command, deleting one passes its name to another. */
static const Likeness likenesses[] = {
    {PART_LABEL | PART_COMMAND | PART_SCHEDULE | PART_DETAILS, false},
    {PART_LABEL | PART_COMMAND | PART_SCHEDULE, false},
    {PART_NAME, false},
    {PART_LABEL | PART_COMMAND | PART_SCHEDULE | PART_DETAILS | IN_ANY_FILE, false},
    {PART_COMMAND | PART_SCHEDULE, false},
    {PART_COMMAND, false},
    {PART_SCHEDULE | PART_SLUG | PART_LINE, false},
    {PART_SCHEDULE | PART_SLUG, false},
    {PART_SCHEDULE | PART_LINE, false},
    {PART_SCHEDULE, true},
    {PART_SLUG, true},
};

/* The unmatched old jobs that share a key, in the order of their lines. */
typedef struct Candidate {
    StoredJob *stored;
    bool matched;
    struct Candidate *next;
    size_t n_old, n_new; /* in the first of a group */
} Candidate;

static char *key_of(const Job *job, Part parts) {
    Buffer key = {};

    buffer_puts(&key, parts & IN_ANY_FILE ? format_to_string(job->source.format) : job->source.path);
    buffer_putc(&key, '\n');
    buffer_puts(&key, parts == PART_NAME ? job->name : job->user);

    _cleanup_free_ char *schedule = parts & PART_SCHEDULE ? job_schedule_words(job) : NULL;
    _cleanup_free_ char *slug = parts & PART_SLUG ? slug_for_command(job->command, "") : NULL;
    const char *pieces[] = {
        parts & PART_LABEL ? job->label : NULL,   parts & PART_COMMAND ? job->command : NULL, schedule, slug,
        parts & PART_DETAILS ? job->input : NULL,
    };
    FOREACH_ARRAY(piece, pieces, ELEMENTSOF(pieces)) {
        buffer_putc(&key, '\n');
        buffer_puts(&key, *piece ?: "");
    }

    if (parts & PART_LINE)
        buffer_printf(&key, "\n%u", job->line);
    if (parts & PART_DETAILS)
        STRV_FOREACH(variable, job->variables) {
            buffer_putc(&key, '\n');
            buffer_puts(&key, *variable);
        }
    return key.data;
}

static int compare_lines(const void *a, const void *b) {
    unsigned x = ((const Candidate *)a)->stored->job.line, y = ((const Candidate *)b)->stored->job.line;

    return (x > y) - (x < y);
}

static void match_by(const Likeness *likeness, Job *const *jobs, StoredJob **matches, size_t n_jobs,
                     Candidate *candidates, size_t n_candidates) {
    _cleanup_free_ Candidate **groups = xcalloc(n_jobs, sizeof(Candidate *));
    _cleanup_(map_done) Map by_key = {};

    for (size_t i = n_candidates; i-- > 0;)
        if (!candidates[i].matched) {
            _cleanup_free_ char *key = key_of(&candidates[i].stored->job, likeness->parts);
            Candidate **first = (Candidate **)map_slot(&by_key, key);

            candidates[i] =
                (Candidate){candidates[i].stored, .next = *first, .n_old = *first ? (*first)->n_old + 1 : 1};
            *first = &candidates[i];
        }

    for (size_t i = 0; i < n_jobs && by_key.root; i++)
        if (!matches[i]) {
            _cleanup_free_ char *key = key_of(jobs[i], likeness->parts);

            groups[i] = map_get(&by_key, key);
            if (groups[i])
                groups[i]->n_new++;
        }

    for (size_t i = 0; i < n_jobs; i++) {
        Candidate *first = groups[i];

        if (!first || (likeness->must_be_unique && (first->n_old > 1 || first->n_new > 1)))
            continue;

        /* Once the first is matched, its `next` moves along the group. */
        Candidate *chosen = first->matched ? first->next : first;
        if (!chosen)
            continue;
        first->next = chosen->next;
        chosen->matched = true;
        matches[i] = chosen->stored;
    }
}

StoredJob **match_jobs(Job *const *jobs, size_t n_jobs, StoredJob *const *stored, size_t n_stored) {
    _cleanup_free_ Candidate *candidates = xcalloc(n_stored, sizeof(Candidate));
    StoredJob **matches = xcalloc(n_jobs, sizeof(StoredJob *));

    for (size_t i = 0; i < n_stored; i++)
        candidates[i].stored = stored[i];
    qsort(candidates, n_stored, sizeof(Candidate), compare_lines);

    FOREACH_ARRAY(likeness, likenesses, ELEMENTSOF(likenesses))
        match_by(likeness, jobs, matches, n_jobs, candidates, n_stored);
    return matches;
}
