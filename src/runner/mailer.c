/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <systemd/sd-journal.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "runner/helper-program.h"
#include "runner/mailer.h"

#define HOSTS_MAILER "/usr/sbin/sendmail"
/* Long enough for a large mail over a slow line. */
#define MAILER_PATIENCE (SEC_PER_HOUR * USEC_PER_SEC)

static const char *mailer_of(const Job *job) {
    const char *chosen = env_get(job->variables, "SENDMAIL");

    /* A crontab may keep a switch or a whole command line under this name for its own use. */
    return chosen && helper_is_program(chosen) ? chosen : HOSTS_MAILER;
}

bool mailer_exists(const Job *job) {
    return !streq(mailer_of(job), HOSTS_MAILER) || access(HOSTS_MAILER, X_OK) >= 0;
}

/* dma takes no list in one argument. A part that could pass for an option stays with the one before it. */
static void add_recipients(char ***argv, const char *list) {
    const char *start = list;
    size_t n = strv_length(*argv);

    for (const char *comma = list; (comma = strchr(comma, ',')); comma++)
        if (is_alphanumerical(comma[1])) {
            ARRAY_APPEND(*argv, n, xstrndup(start, (size_t)(comma - start)));
            start = comma + 1;
        }
    ARRAY_APPEND(*argv, n, xstrdup(start));
    ARRAY_APPEND(*argv, n, NULL);
}

static char **command_line(const Message *message) {
    const Job *job = message->job;
    const char *mailer = mailer_of(job), *from = message->from ?: job->user;
    char **argv = NULL;

    if (job->source.format == FORMAT_ANACRON) {
        strv_extend(&argv, WORDS(mailer, "-FAnacron", "-i", "-odi"));
        add_recipients(&argv, message->to);
    } else if (job->source.dialect == DIALECT_DEBIAN) {
        strv_extend(&argv, WORDS(mailer, "-FCronDaemon", "-i", "-B8BITMIME", "-oem"));
        add_recipients(&argv, message->to);
    } else /* -t reads the recipients from the header */
        strv_extend(&argv, WORDS(mailer, "-FCronDaemon", "-i", "-odi", "-oem", "-oi", "-t", "-f", from));
    return argv;
}

_noreturn_ static void execute_mailer(const Message *message, int fd) {
    int complaints = sd_journal_stream_fd("sendmail", LOG_WARNING, /* level_prefix= */ false);
    const char *const *argv = (const char *const *)command_line(message);
    const int fds[] = {fd, complaints, complaints};

    (void)setpgid(0, 0); /* so that a script is given up together with what it waits for */
    if (chdir(env_get(message->environment, "HOME")) < 0)
        errno = 0; /* any directory will do */
    if (streq(argv[0], HOSTS_MAILER))
        helper_execute_hosts(message->job, argv, message->environment, fds, ELEMENTSOF(fds));
    helper_execute(argv, message->environment, fds, ELEMENTSOF(fds));
}

static void await_mailer(const Job *job, pid_t pid) {
    usec_t deadline = monotonic_now() + MAILER_PATIENCE;
    sigset_t child;
    int status = 0;

    (void)sigemptyset(&child);
    (void)sigaddset(&child, SIGCHLD);

    while (waitpid(pid, &status, WNOHANG) == 0) {
        usec_t left = deadline - monotonic_now();

        if (left <= 0) {
            log_warning("The mailer for %s hangs, and is given up. The output is in the journal.", job->name);
            (void)kill(-pid, SIGKILL);
            return;
        }
        (void)sigtimedwait(&child, NULL, &(struct timespec){.tv_sec = left / USEC_PER_SEC + 1});
    }
    if (status != 0)
        log_warning("The mailer for %s failed with status %i. The output is in the journal.", job->name,
                    WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

void mailer_send(const Message *message, int fd) {
    pid_t pid = lseek(fd, 0, SEEK_SET) < 0 ? -1 : fork();

    if (pid == 0)
        execute_mailer(message, fd);
    if (pid < 0)
        log_warning_errno(errno, "Cannot start the mailer for %s", message->job->name);
    else
        await_mailer(message->job, pid);
}
