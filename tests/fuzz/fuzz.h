/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#undef NDEBUG
#include <assert.h>

#include "base/alloc.h"
#include "base/text.h"
#include "crontab/crontab.h"
#include "crontab/names.h"
#include "schedule/words.h"

/* Shortly before New York's clocks go forward in 2027. */
#define FUZZ_NOW 1805000000

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline const Zone *fuzz_zone(void) {
    const Zone *zone = NULL;

    assert(zone_get("America/New_York", &zone) == 0);
    return zone;
}

/* The input's length chooses the dialect, so that every byte stays crontab text. */
static inline Crontab *fuzz_parse(const uint8_t *data, size_t size, Format format, bool public) {
    ParseContext context = {
        .source = {.path = "/etc/cron.d/fuzz", .format = format, .dialect = size % 2, .public = public},
        .user = "alice",
        .host_zone = fuzz_zone(),
    };
    Crontab *crontab = crontab_parse((const char *)data, size, &context);
    _cleanup_(map_done) Map taken = {};

    names_assign(crontab, &taken);
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs)
        assert(job_name_is_valid(job->name) && map_get(&taken, job->name) == job);
    return crontab;
}

static inline void fuzz_check_schedule(const Job *job) {
    _cleanup_free_ char *words = schedule_in_words(&job->schedule);
    time_t next, back;

    assert(*words && !strstr(words, "  ") && !endswith(words, " "));
    if (job_next(job, FUZZ_NOW, &next) < 0)
        return;
    assert(next > FUZZ_NOW);
    assert(job_previous(job, next, &back) < 0 || back == next);
    assert(job_previous(job, next - 1, &back) < 0 || back <= FUZZ_NOW);
}

/* Nothing that a terminal would act on comes out of a diagnostic. */
static inline void fuzz_check_diagnostics(const Crontab *crontab) {
    FOREACH_ARRAY(diagnostic, crontab->diagnostics, MIN(crontab->n_diagnostics, 10)) {
        _cleanup_free_ char *text = NULL;
        size_t size;
        FILE *out = open_memstream(&text, &size);

        assert(!diagnostic->text || diagnostic->offset <= strlen(diagnostic->text));
        diagnostic_print(diagnostic, /* colour= */ false, out);
        assert(fclose(out) == 0 && !strpbrk(text, "\033\r\a\b"));
    }
}
