/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "apply/report.h"
#include "base/alloc.h"
#include "base/digest.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"
#include "state/journal.h"

#define REPORTED_NAME "reported"
#define REPORTED_SIZE_MAX (16U << 20)
/* A file that is no crontab at all must not flood the journal. */
#define PER_FILE_MAX 10

static void report_crontab(const Crontab *crontab, const Map *known, Buffer *current) {
    unsigned n = 0;

    FOREACH_ARRAY(diagnostic, crontab->diagnostics, crontab->n_diagnostics) {
        char digest[17];

        if (diagnostic->severity != SEVERITY_ERROR)
            continue;
        if (++n > PER_FILE_MAX)
            return;

        /* Without its number, a line that has only moved is not news. */
        (void)sprintf(digest, "%016" PRIx64,
                      digest_strings(diagnostic->path, diagnostic->text ?: "", diagnostic->cause, NULL));
        buffer_printf(current, "%s\n", digest);
        if (map_get(known, digest))
            continue;

        _cleanup_free_ char *message = diagnostic_for_log(diagnostic, crontab->source.public);
        journal_bad_line(diagnostic->path, diagnostic->line, message);
        if (n == PER_FILE_MAX)
            log_warning("%s may have more bad lines; crontimer check lists them.", diagnostic->path);
    }
}

void report_bad_lines(const Host *host) {
    _cleanup_(buffer_done) Buffer before = {}, current = {};
    _cleanup_close_ int directory = open_directory(RUNTIME_DIR, 0755);
    _cleanup_(map_done) Map known = {};

    (void)read_file_at(directory, REPORTED_NAME, REPORTED_SIZE_MAX, &before);
    for (char *rest = before.data, *digest; (digest = strsep(&rest, "\n"));)
        *map_slot(&known, digest) = digest;

    FOREACH_ARRAY(crontab, host->crontabs, host->n_crontabs)
        report_crontab(*crontab, &known, &current);
    if (before.size > 0 || current.size > 0)
        (void)replace_file_at(directory, REPORTED_NAME, &current, 0600, /* durable= */ false);
}
