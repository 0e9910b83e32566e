/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/command.h"
#include "fuzz.h"

/* As in cron, backslashes alone do not make a line that needs its end. */
static bool ends_its_last_line(const char *input) {
    const char *newline = strrchr(input, '\n'), *rest = newline ? newline + 1 : input;

    return rest[strspn(rest, "\\")] == '\0';
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (Format format = FORMAT_USER; format <= FORMAT_SYSTEM; format++) {
        _cleanup_(crontab_freep) Crontab *crontab = fuzz_parse(data, size, format, /* public= */ true);

        fuzz_check_diagnostics(crontab);
        FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs) {
            _cleanup_free_ char *command = command_for_shell(job->command, "/bin/sh");

            assert(strlen(command) >= strlen(job->command));
            assert(!job->input || ends_its_last_line(job->input));
            fuzz_check_schedule(job);
        }
    }
    return 0;
}
