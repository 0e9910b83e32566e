/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* From what people type on the command line to jobs, zones and instants. Each function reports its own failure, and
 * returns an exit status. */

#include "cli/command.h"
#include "query/crontabs.h"

#define FORMAT_FLAG(variable) \
    { "format", 0, "FORMAT", "Read files as user, system or anacron", .value = &(variable) }
#define ZONE_FLAG(variable) \
    { "zone", 0, "ZONE", "Suppose that the host is in this time zone", .value = &(variable) }

/* Adds a file, or standard input for "-". `format` may be NULL: then the path tells, or else the content. */
int input_file(Host *host, const char *path, const char *format);

/* Adds a crontab of one job. `text` is a schedule, with or without a command, and perhaps CRON_TZ=ZONE before it. */
int input_expression(Host *host, const char *text);

/* Prints the errors of all crontabs to standard error. Returns EXIT_PROBLEMS if there were any. */
int input_report_errors(const Host *host);

/* UTC with "Z", a time with an offset, a local date, time or both, "@SECONDS", "now", "today", "yesterday", "tomorrow",
 * or a span such as "-2h", "+1d" or "2h ago". */
int input_time(const char *flag, const char *text, const Zone *zone, time_t now, time_t *ret);

int input_count(const char *flag, const char *text, uint64_t max, uint64_t *ret);
