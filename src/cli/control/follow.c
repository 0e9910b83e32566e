/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/exit-status.h"
#include "base/text.h"
#include "cli/control/follow.h"
#include "cli/terminal.h"
#include "ipc/request.h"

#define AFTERMATH_PATIENCE USEC_PER_SEC
/* More than the pipe and the socket between the job and us can hold. */
#define AFTERMATH_SIZE (4U << 20)

static int replies = -1;
static volatile sig_atomic_t interrupted;

/* The runner takes this as the wish to stop, and we still hear how the run ends. A second Ctrl-C ends us at once. */
static void on_interrupt(int signal) {
    interrupted = signal;
    (void)shutdown(replies, SHUT_WR);
}

typedef struct Screen {
    bool terminal, mid_line;
    Buffer held; /* the start of a character */
} Screen;

static void screen_write(Screen *screen, const char *data, size_t size) {
    _cleanup_(buffer_done) Buffer text = {};

    if (!screen->terminal) {
        (void)fwrite(data, 1, size, stdout);
        (void)fflush(stdout);
        return;
    }

    buffer_append(&screen->held, data, size);
    _cleanup_(buffer_done) Buffer all = TAKE_VALUE(screen->held, (Buffer){});
    size_t whole = all.size - (size > 0 ? utf8_unfinished(all.data, all.size) : 0);

    buffer_append(&screen->held, all.data + whole, all.size - whole);
    text_put_printable_lines(&text, all.data, whole);
    if (text.size > 0) {
        screen->mid_line = text.data[text.size - 1] != '\n';
        (void)fputs(text.data, stdout);
        (void)fflush(stdout);
    }
}

static void screen_end_line(Screen *screen) {
    screen_write(screen, "", 0);
    if (screen->mid_line)
        screen_write(screen, "\n", 1);
}

static void screen_done(Screen *screen) {
    screen_end_line(screen);
    buffer_done(&screen->held);
}

/* After the end, output may still be on its way. But what the job left in the background may write for ever. */
typedef struct Aftermath {
    usec_t patience;
    size_t room;
} Aftermath;

static bool more_may_come(Aftermath *left, size_t received) {
    usec_t began = monotonic_now();
    int n = poll(&(struct pollfd){.fd = replies, .events = POLLIN}, 1, (int)(left->patience / USEC_PER_MSEC));

    left->patience -= monotonic_now() - began;
    left->room -= MIN(left->room, received);
    return n > 0 && left->patience > 0 && left->room > 0;
}

int follow_run(int fd) {
    _cleanup_(screen_done) Screen screen = {.terminal = isatty(STDOUT_FILENO)};
    Aftermath left = {AFTERMATH_PATIENCE, AFTERMATH_SIZE};
    char packet[REPLY_SIZE_MAX];
    bool explained = false;
    int status = -1;

    replies = fd;
    (void)sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART},
                    NULL);

    for (ssize_t n; (n = TEMP_FAILURE_RETRY(recv(replies, packet, sizeof packet, 0))) > 0;) {
        if (packet[0] == REPLY_END && n == 2)
            status = (unsigned char)packet[1];
        else
            explained = packet[0] == REPLY_NOTE;

        if (packet[0] == REPLY_OUTPUT)
            screen_write(&screen, packet + 1, (size_t)n - 1);
        else if (packet[0] == REPLY_NOTE) {
            screen_end_line(&screen);
            log_info("%.*s", (int)n - 1, packet + 1);
        }
        if (status >= 0 && !more_may_come(&left, (size_t)n))
            break;
    }

    if (interrupted)
        return 128 + interrupted;
    screen_end_line(&screen);
    if (status > 0 && !explained && isatty(STDERR_FILENO))
        log_info("The job failed with status %i.", status);
    if (status >= 0)
        return status;
    return command_error("The runner went away before the job ended. See crontimer history.");
}
