/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/printable.h"

#define MESSAGE_MAX 900 /* fits one record of /dev/kmsg */

static void log_to_stderr(int priority, const char *message) {
    (void)priority;
    (void)fprintf(stderr, "%s\n", message);
}

static LogSink current_sink = log_to_stderr;

void log_set_sink(LogSink sink) {
    current_sink = sink;
}

void log_to_kmsg(int priority, const char *message) {
    int fd = open("/dev/kmsg", O_WRONLY | O_NOCTTY | O_CLOEXEC);

    if (fd < 0 ||
        dprintf(fd, "<%i>%s[%i]: %s\n", LOG_CRON | priority, program_invocation_short_name, getpid(), message) < 0)
        log_to_stderr(priority, message);
    if (fd >= 0)
        (void)close(fd);
}

int log_full(int priority, int error, const char *format, ...) {
    char raw[MESSAGE_MAX], safe[MESSAGE_MAX]; /* on the stack, to report a lack of memory too */
    va_list arguments;

    error = abs(error);
    va_start(arguments, format);
    (void)vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    if (error != 0) {
        size_t n = strlen(raw);
        (void)snprintf(raw + n, sizeof raw - n, ": %s", strerror(error));
    }
    current_sink(priority, text_printable_into(raw, safe, sizeof safe));
    return -error;
}
