/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/exit-status.h"
#include "base/fs.h"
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

typedef struct Follower {
    Screen screen;
    int output; /* the pipe, or -1 */
    int status; /* -1 until the end */
    bool explained;
} Follower;

static void follower_done(Follower *follower) {
    screen_done(&follower->screen);
    closep(&follower->output);
}

static size_t take_output(Follower *follower) {
    char chunk[READ_CHUNK];
    ssize_t n = TEMP_FAILURE_RETRY(read(follower->output, chunk, sizeof chunk));

    if (n <= 0) {
        closep(&follower->output);
        return 0;
    }
    screen_write(&follower->screen, chunk, (size_t)n);
    follower->explained &= follower->status >= 0;
    return (size_t)n;
}

static bool take_reply(Follower *follower) {
    _cleanup_(frame_done) Frame frame = {};

    if (frame_receive(replies, REPLY_SIZE_MAX, NEVER, &frame) < 0)
        return false;
    if (frame.type == REPLY_OUTPUT && frame.n_fds == 1)
        follower->output = TAKE_FD(frame.fds[0]);
    else if (frame.type == REPLY_END && frame.body.size == 1)
        follower->status = (unsigned char)frame.body.data[0];
    else if (frame.type == REPLY_NOTE) {
        screen_end_line(&follower->screen);
        log_info("%s", frame.body.data);
        follower->explained = true;
    }
    return follower->status < 0;
}

/* Output comes before replies, so that a note follows what it is about. But a job may write without a pause. */
static void follow_to_end(Follower *follower) {
    for (size_t in_a_row = 0;;) {
        struct pollfd fds[] = {{follower->output, POLLIN, 0}, {replies, POLLIN, 0}};

        (void)poll(fds, ELEMENTSOF(fds), -1);
        if (fds[0].revents && (!fds[1].revents || in_a_row < AFTERMATH_SIZE))
            in_a_row += take_output(follower) * !!fds[1].revents;
        else if (fds[1].revents && !take_reply(follower))
            return;
    }
}

/* After the end, output may still be on its way. But what the job left in the background may write for ever. */
static void follow_aftermath(Follower *follower) {
    usec_t patience = AFTERMATH_PATIENCE;

    for (size_t size = 0; follower->output >= 0 && patience > 0 && size < AFTERMATH_SIZE;
         size += take_output(follower)) {
        usec_t began = monotonic_now();

        if (poll(&(struct pollfd){follower->output, POLLIN, 0}, 1, (int)(patience / USEC_PER_MSEC)) <= 0)
            return;
        patience -= monotonic_now() - began;
    }
}

int follow_run(int fd) {
    _cleanup_(follower_done) Follower follower = {.screen.terminal = isatty(STDOUT_FILENO), .output = -1, .status = -1};

    replies = fd;
    (void)sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART},
                    NULL);
    follow_to_end(&follower);
    follow_aftermath(&follower);

    int status = follower.status;
    if (interrupted)
        return 128 + interrupted;
    screen_end_line(&follower.screen);
    if (status > 0 && !follower.explained && isatty(STDERR_FILENO))
        log_info("The job failed with status %i.", status);
    if (status >= 0)
        return status;
    return command_error("The runner went away before the job ended. See crontimer history.");
}
