/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fnmatch.h>

#include "base/alloc.h"
#include "base/exit-status.h"
#include "base/text.h"
#include "crontab/names.h"
#include "query/find-job.h"

#define CANDIDATES_SHOWN 10

static bool is_named(const Job *job, const char *text) {
    const char *rest = startswith(text, job->name);

    return rest && (!*rest || word_in(rest, ".service .timer"));
}

static bool is_at(const Job *job, const char *text) {
    const char *colon = strrchr(text, ':');
    uint64_t line;

    if (!colon || parse_unsigned(colon + 1, UINT32_MAX, &line) < 0 || line != job->line)
        return false;

    _cleanup_free_ char *file = xstrndup(text, (size_t)(colon - text));
    const char *tail = endswith(job->source.path, file);
    return tail && (tail == job->source.path || tail[-1] == '/');
}

static bool is_labelled(const Job *job, const char *text) {
    return streq_ptr(job->label, text);
}

static bool has_part(const Job *job, const char *text) {
    return *text && (strstr(job->name, text) || strstr(job->command, text));
}

size_t find_job_stem(const char *text) {
    const char *end = endswith(text, ".service") ?: endswith(text, ".timer") ?: strrchr(text, ':');

    return end ? (size_t)(end - text) : strlen(text);
}

int find_job(Job *const *jobs, size_t n_jobs, const char *text, const Job **ret) {
    static bool (*const tests[])(const Job *, const char *) = {is_named, is_at, is_labelled, has_part};

    FOREACH_ARRAY(test, tests, ELEMENTSOF(tests)) {
        const Job *found[CANDIDATES_SHOWN];
        size_t n = 0;

        FOREACH_ARRAY(job, jobs, n_jobs)
            if ((*test)(*job, text) && n++ < CANDIDATES_SHOWN)
                found[n - 1] = *job;
        if (n == 0)
            continue;
        if (n == 1) {
            *ret = found[0];
            return EXIT_SUCCESS;
        }

        log_error("\"%s\" fits %zu jobs. Name one of them:", text, n);
        FOREACH_ARRAY(job, found, MIN(n, CANDIDATES_SHOWN))
            log_error("  %s (%s:%u)", (*job)->name, (*job)->source.path, (*job)->line);
        if (n > CANDIDATES_SHOWN)
            log_error("  ...");
        return EXIT_USAGE;
    }
    return usage_error("No job fits \"%s\". See crontimer list.", text);
}

bool is_job_pattern(const char *text) {
    return strpbrk(text, "*?[");
}

static bool fits_pattern(const Job *job, const char *pattern) {
    return fnmatch(pattern, job->name, 0) == 0 || fnmatch(pattern, job->name + strlen(JOB_NAME_PREFIX), 0) == 0 ||
           (job->label && fnmatch(pattern, job->label, 0) == 0);
}

int choose_jobs(Job *const *jobs, size_t n_jobs, const char *text, const char *user, JobChoice *ret) {
    _cleanup_free_ Job **users = NULL;
    size_t n_users = 0;
    const Job *only;

    *ret = (JobChoice){};
    FOREACH_ARRAY(job, jobs, n_jobs)
        if (!*user || streq((*job)->user, user))
            ARRAY_APPEND(users, n_users, *job);
    if (*user && n_users == 0)
        return usage_error("No job runs as %s. See crontimer list.", user);

    FOREACH_ARRAY(job, users, n_users)
        if (!*text || (is_job_pattern(text) && fits_pattern(*job, text)))
            ARRAY_APPEND(ret->jobs, ret->n, *job);
    if (!*text || ret->n > 0)
        return EXIT_SUCCESS;

    int status = find_job(users, n_users, text, &only);
    if (status == EXIT_SUCCESS)
        ARRAY_APPEND(ret->jobs, ret->n, only);
    ret->named = true;
    return status;
}
