/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A parsed file. A bad line is an outcome, not a failure: it gives a diagnostic and costs only itself. */

#include "crontab/diagnostic.h"
#include "crontab/job.h"

typedef struct Crontab {
    Source source;
    char *text; /* all of it, in UTF-8 if it came as UTF-16 */
    Quirk quirks;
    Job *jobs;
    size_t n_jobs;
    Diagnostic *diagnostics;
    size_t n_diagnostics;
    char *const *variables; /* in force at its end */
    void **owned;
    size_t n_owned;
} Crontab;

typedef struct ParseContext {
    Source source;
    const char *user; /* whose crontab it is, for FORMAT_USER */
    const Zone *host_zone;
    const char *machine_id; /* makes "~" and RANDOM_DELAY differ between hosts; may be NULL */
    char *const *inherited; /* variables to start from */
    bool command_optional;  /* for a schedule on its own */
} ParseContext;

Crontab *crontab_new(const Source *source);
void crontab_free(Crontab *crontab);
DEFINE_CLEANUP(Crontab *, crontab_free);

/* The jobs have no names until names_assign(). */
Crontab *crontab_parse(const char *data, size_t size, const ParseContext *context);
/* Fails only if it cannot read. A file past the size limit gives a crontab with that error and no jobs. */
int crontab_parse_fd(int fd, const ParseContext *context, Crontab **ret);

/* Frees `p` with the crontab, and returns it. */
void *crontab_own(Crontab *crontab, void *p);
/* Copies the cause and fix; the path is the crontab's. */
void crontab_add_diagnostic(Crontab *crontab, Diagnostic diagnostic);
