/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/address.h"
#include "spool/table.h"
#include "spool/verify.h"

#define FAULTS_SHOWN 10

/* The parser lets a comment hold anything, but such a file is no text that could be stored line by line. */
static void check_for_nul(Crontab *crontab, const Buffer *text) {
    size_t unit = crontab->quirks & QUIRK_UTF16 ? 2 : 1;

    for (size_t i = 0; i + unit <= text->size; i += unit)
        if (!text->data[i] && !text->data[i + unit - 1]) {
            crontab_add_diagnostic(crontab, (Diagnostic){
                                                .field = FIELD_NONE,
                                                .cause = "the file holds a NUL byte",
                                                .fix = "Save it as plain text in UTF-8.",
                                            });
            return;
        }
}

/* Debian's crontab(1) refuses what would send no mail. */
static void check_recipients(Crontab *crontab) {
    const char *seen = NULL;

    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs) {
        const char *to = env_get(job->variables, "MAILTO");

        if (to != seen && !isempty(to) && !address_is_safe(to, DIALECT_DEBIAN))
            crontab_add_diagnostic(crontab, (Diagnostic){
                                                .line = job->line,
                                                .field = FIELD_NONE,
                                                .cause = "unsafe mail: this job's MAILTO is not a list of addresses",
                                                .fix = "Separate the addresses with commas, and no blanks.",
                                            });
        seen = to;
    }
}

/* Every cron takes "0 0 31 2 *", and people switch jobs off that way. */
static bool blocks_install(const Diagnostic *diagnostic) {
    return diagnostic->severity == SEVERITY_ERROR && !diagnostic->never_fires;
}

static void print_fault(Diagnostic diagnostic, const char *name) {
    static const char *const cron_words[FIELD_NONE + 1] = {
        [FIELD_MINUTE] = "minute",   [FIELD_HOUR] = "hour",           [FIELD_DAY] = "day-of-month",
        [FIELD_MONTH] = "month",     [FIELD_WEEKDAY] = "day-of-week", [FIELD_NICKNAME] = "time specifier",
        [FIELD_COMMAND] = "command", [FIELD_VARIABLE] = "variable",
    };

    if (!blocks_install(&diagnostic))
        diagnostic.severity = SEVERITY_HINT;
    else if (cron_words[diagnostic.field])
        log_error("\"%s\":%u: bad %s", name, diagnostic.line, cron_words[diagnostic.field]);

    diagnostic.path = name;
    bool colour = isatty(STDERR_FILENO) && isempty(getenv("NO_COLOR")) && !streq(getenv("TERM") ?: "dumb", "dumb");
    diagnostic_print(&diagnostic, colour, stderr);
}

Crontab *verify_text(const Spool *spool, const Buffer *text, const char *name) {
    /* A fault in /etc/crontab is not for the user to mend. */
    _cleanup_(crontab_freep) Crontab *crontab = table_parse(spool, text, /* inherit= */ false);
    bool refused = false;
    size_t n = 0;

    check_for_nul(crontab, text);
    if (spool->dialect == DIALECT_DEBIAN)
        check_recipients(crontab);

    FOREACH_ARRAY(diagnostic, crontab->diagnostics, crontab->n_diagnostics)
        refused = refused || blocks_install(diagnostic);
    FOREACH_ARRAY(diagnostic, crontab->diagnostics, crontab->n_diagnostics)
        if (blocks_install(diagnostic) == refused && n++ < FAULTS_SHOWN)
            print_fault(*diagnostic, name);
    if (n > FAULTS_SHOWN)
        log_error("Only the first %i problems are shown.", FAULTS_SHOWN);
    return refused ? NULL : TAKE_PTR(crontab);
}

void verify_report_refusal(const Spool *spool) {
    log_error("%s, can't install.",
              spool->dialect == DIALECT_DEBIAN ? "errors in crontab file" : "Invalid crontab file");
}
