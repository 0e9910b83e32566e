/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spool/changes.h"
#include "base/alloc.h"
#include "base/log.h"
#include "base/map.h"
#include "base/printable.h"
#include "base/text.h"
#include "crontab/except.h"
#include "spool/table.h"

#define CHANGES_SHOWN 10
#define LINE_SHOWN_MAX 72

static char *identity(const Job *job) {
    return xasprintf("%s %u %s", zone_name(job->zone), job->options.random_delay, job->text);
}

static void print_next(const Job *job, time_t now) {
    _cleanup_(except_freep) Except *except = except_load(job, /* root= */ NULL);
    char line[LINE_SHOWN_MAX];
    time_t next;

    log_info("line %u: %s", job->line, text_printable_into(skip_blanks(job->text), line, sizeof line));
    if (job->schedule.class == SCHEDULE_BOOT)
        log_info("    next run: at the next boot");
    else if (except_next(except, job, now, &next) >= 0)
        log_info("    next run: %s, in %s", zone_format(job->zone, next).text,
                 format_duration((next - now) * USEC_PER_SEC).text);
    if (except_trouble(except))
        log_info("    its CRON_EXCEPT file %s", except_trouble(except));
}

void changes_print(const Spool *spool, const Buffer *old_text, const Buffer *new_text) {
    _cleanup_(crontab_freep) Crontab *before = table_parse(spool, old_text, /* inherit= */ true);
    _cleanup_(crontab_freep) Crontab *after = table_parse(spool, new_text, /* inherit= */ true);
    time_t now = time_now();
    _cleanup_(map_done) Map known = {};
    size_t n = 0;

    FOREACH_ARRAY(job, before->jobs, before->n_jobs) {
        _cleanup_free_ char *key = identity(job);

        *map_slot(&known, key) = job;
    }
    FOREACH_ARRAY(job, after->jobs, after->n_jobs) {
        _cleanup_free_ char *key = identity(job);

        if (!map_get(&known, key) && n++ < CHANGES_SHOWN)
            print_next(job, now);
    }
    if (n > CHANGES_SHOWN)
        log_info("and %zu more; crontimer list shows them all", n - CHANGES_SHOWN);
}
