/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The shell runs as another user, who must not get hold of the caller's terminal. So it gets one of its own, and we
 * copy between the two. */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <unistd.h>

#include "base/process.h"
#include "cli/ask.h"
#include "cli/commands.h"
#include "ipc/request.h"

#define PATIENCE (10 * USEC_PER_SEC)

typedef struct Relay {
    int terminal; /* the caller's, or -1 */
    int master;
    bool is_raw;
    struct termios saved;
} Relay;

static void relay_done(Relay *relay) {
    if (TAKE_VALUE(relay->is_raw, false))
        (void)tcsetattr(relay->terminal, TCSADRAIN, &relay->saved);
    closep(&relay->master);
}

static void pass_size(const Relay *relay) {
    struct winsize size;

    if (ioctl(relay->terminal, TIOCGWINSZ, &size) >= 0)
        (void)ioctl(relay->master, TIOCSWINSZ, &size);
}

static int send_visit(int fd, Relay *relay, int n_words, char **words) {
    Frame frame = {.type = REQUEST_VISIT, .fds = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}, .n_fds = 3};
    _cleanup_(buffer_done) Buffer body = {};
    _cleanup_close_ int slave = -1;

    FOREACH_ARRAY(own, frame.fds, frame.n_fds) {
        if (!isatty(*own))
            continue;
        if (slave < 0 &&
            (tcgetattr(*own, &relay->saved) < 0 || openpty(&relay->master, &slave, NULL, &relay->saved, NULL) < 0))
            return log_errno(errno, "Cannot open a terminal");
        relay->terminal = *own;
        *own = slave;
    }
    pass_size(relay);

    for (int i = -1; i < n_words; i++) {
        const char *word = i < 0 ? getenv("TERM") ?: "" : words[i];

        buffer_append(&body, word, strlen(word) + 1);
    }
    frame.body = body;
    int r = frame_send(fd, &frame, PATIENCE);
    return r < 0 ? log_errno(r, "Cannot reach the runner") : 0;
}

static void make_raw(Relay *relay) {
    struct termios raw = relay->saved;

    cfmakeraw(&raw);
    /* Output alone needs only that the terminal does not change it once more. */
    if (!isatty(STDIN_FILENO)) {
        raw = relay->saved;
        raw.c_oflag &= ~(tcflag_t)OPOST;
    }
    relay->is_raw = relay->master >= 0 && tcsetattr(relay->terminal, TCSADRAIN, &raw) >= 0;
}

static bool copy(int from, int to) {
    char chunk[READ_CHUNK];
    ssize_t n = TEMP_FAILURE_RETRY(read(from, chunk, sizeof chunk));

    return n > 0 && (write_all(to, chunk, (size_t)n) >= 0 || errno == EAGAIN);
}

static int relay_to_end(int fd, Relay *relay) {
    _cleanup_close_ int signals = signals_open((const int[]){SIGWINCH, SIGINT, SIGTERM, SIGHUP, 0});
    struct pollfd fds[] = {
        {relay->master, POLLIN, 0},
        {isatty(STDIN_FILENO) ? STDIN_FILENO : -1, POLLIN, 0},
        {signals, POLLIN, 0},
        {fd, POLLIN, 0},
    };

    (void)fcntl(relay->master, F_SETFL, O_NONBLOCK); /* a shell that does not read must not keep us from its output */
    for (make_raw(relay); poll(fds, ELEMENTSOF(fds), -1) >= 0 || errno == EINTR;) {
        _cleanup_(frame_done) Frame reply = {};
        int signal = fds[2].revents ? signals_read(signals) : 0;

        if (fds[0].revents && !copy(relay->master, relay->terminal))
            fds[0].fd = -1;
        if (fds[1].revents && !copy(STDIN_FILENO, relay->master))
            fds[1].fd = -1;
        if (signal == SIGWINCH)
            pass_size(relay);
        else if (signal != 0)
            return 128 + signal;
        if (!fds[3].revents || fds[0].revents & POLLIN)
            continue;

        relay_done(relay);
        fds[0].fd = fds[1].fd = -1;
        if (frame_receive(fd, REPLY_SIZE_MAX, NEVER, &reply) < 0)
            break;
        if (reply.type == REPLY_END && reply.body.size == 1)
            return (unsigned char)reply.body.data[0];
        log_info("%s", reply.body.data);
    }
    return command_error("The runner went away before the shell ended.");
}

static int shell_run(int n_operands, char **operands) {
    _cleanup_(answer_done) Answer answer = ANSWER_EMPTY;
    _cleanup_(relay_done) Relay relay = {.terminal = -1, .master = -1};

    int status = query_ask(&(Query){.verb = VERB_RUN, .flags = QUERY_SHELL}, operands[0], &answer);
    if (status != EXIT_SUCCESS)
        return status;
    return send_visit(answer.fd, &relay, n_operands - 1, operands + 1) < 0 ? EXIT_FAILURE
                                                                           : relay_to_end(answer.fd, &relay);
}

const Command shell_command = {
    .name = "shell",
    .operands = "JOB [-- COMMAND...]",
    .summary = "Open a shell, or run a command, as the job would",
    .min_operands = 1,
    .max_operands = -1,
    .run = shell_run,
};
