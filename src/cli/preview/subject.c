/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "cli/preview/subject.h"

int subject_host(const Subject *subject, Host **ret) {
    Host *host = *ret = host_new(common.root, common.dialect, time_now());

    if (subject->zone && zone_get(subject->zone, &host->zone) < 0)
        return usage_error("Unknown time zone \"%s\". Use a name such as Europe/Berlin.", subject->zone);
    return subject->from ? input_time("--from", subject->from, host->zone, host->now, &host->now) : EXIT_SUCCESS;
}

int subject_load(const Subject *subject, int n_operands, char **operands, Host **ret) {
    if (n_operands != !subject->file)
        return usage_error("Give either a schedule or --file.");

    int status = subject_host(subject, ret);
    if (status != EXIT_SUCCESS)
        return status;
    return subject->file ? input_file(*ret, subject->file, subject->format) : input_expression(*ret, operands[0]);
}
