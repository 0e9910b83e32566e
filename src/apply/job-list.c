/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>

#include "apply/pass.h"
#include "base/fs.h"
#include "base/paths.h"
#include "base/text.h"
#include "crontab/names.h"
#include "state/journal.h"

/* The job store ends with the boot. This list of the jobs outlasts it, so that those which went while the machine was
 * off are recorded as removed too. */

#define CENSUS_NAME "scheduled"
#define CENSUS_SIZE_MAX (64U << 20)

/* A job is these values in this order, each ended by NUL. */
enum {
    VALUE_NAME,
    VALUE_USER,
    VALUE_FILE,
    VALUE_LINE,
    N_VALUES,
};

static void put_job(Buffer *out, const Job *job) {
    const char *const texts[] = {job->name, job->user, job->source.path};

    FOREACH_ARRAY(text, texts, ELEMENTSOF(texts))
        buffer_append(out, *text, strlen(*text) + 1);
    buffer_put_number(out, job->line, 0);
    buffer_putc(out, '\0');
}

/* Returns false at the end, and where a power cut has damaged the rest. */
static bool take_job(const Buffer *census, size_t *offset, Job *ret) {
    const char *values[N_VALUES];
    uint64_t line;

    FOREACH_ARRAY(value, values, N_VALUES) {
        if (*offset >= census->size)
            return false;
        *value = census->data + *offset;
        *offset += strlen(*value) + 1;
    }
    if (!job_name_is_valid(values[VALUE_NAME]) || parse_unsigned(values[VALUE_LINE], UINT32_MAX, &line) < 0)
        return false;

    *ret = (Job){
        .name = values[VALUE_NAME],
        .user = values[VALUE_USER],
        .source.path = values[VALUE_FILE],
        .line = (unsigned)line,
    };
    return true;
}

static void record_gone(const Host *host, const Buffer *census) {
    size_t offset = 0;

    for (Job job; take_job(census, &offset, &job);)
        if (!map_get(&host->jobs_by_name, job.name))
            journal_removed(&job, map_get(&host->crontabs_by_path, job.source.path));
}

void pass_take_census(const Pass *pass) {
    _cleanup_(buffer_done) Buffer before = {}, current = {};
    _cleanup_close_ int directory = open_directory(STATE_DIR, 0755);

    (void)read_file_at(directory, CENSUS_NAME, CENSUS_SIZE_MAX, &before);
    if (pass->booting)
        record_gone(pass->host, &before);

    FOREACH_ARRAY(job, pass->host->jobs, pass->host->n_jobs)
        put_job(&current, *job);
    /* A list that a full disk leaves behind only has a removal recorded once more. */
    if (before.size != current.size || (current.size > 0 && memcmp(before.data, current.data, current.size) != 0))
        (void)replace_file_at(directory, CENSUS_NAME, &current, 0600, /* durable= */ false);
}
