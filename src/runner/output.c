/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "runner/mail.h"
#include "runner/output.h"
#include "state/journal.h"

#define CHUNK_SIZE (512 << 10)

/* journald drops what a unit sends past 10,000 entries in 30 s, and that could be the record of the run's end. So after
 * this many lines in such a window, an entry takes many lines, and entries keep their distance. */
#define WINDOW (30 * USEC_PER_SEC)
#define SINGLE_LINES_MAX 2000
#define BULK_DISTANCE (8 * USEC_PER_MSEC)

/* Where the whole host shares one limit, few lines are single, and the rest gather unless they fill a chunk. */
#define SPARING_LINES_MAX 100
#define SPARING_DISTANCE (5 * USEC_PER_SEC)

/* cronie mails once the background processes have closed the output too, but a daemon never does. */
#define MAIL_WAIT (SEC_PER_HOUR * USEC_PER_SEC)

typedef struct Pump {
    Drain drain;
    char *id;
    Mail mail;
    char *pending; /* a line that is not yet whole */
    size_t n_pending;
    usec_t window_start, last_bulk;
    unsigned in_window;
    uint64_t n_entries;
    bool sparing;
    usec_t gather_until; /* 0 unless lines are held back */
    pid_t sender;        /* of the mail, or 0 */
} Pump;

/* journald looks up a sender's unit when it gets to the entry, so we must still be there. It takes datagrams in order,
 * so once it has taken an empty one, it is done with ours. */
static void wait_for_journal(void) {
    static const struct sockaddr_un journal = {AF_UNIX, "/run/systemd/journal/socket"};
    _cleanup_close_ int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    int unread = 0;

    if (fd < 0 || sendto(fd, "", 0, 0, (const struct sockaddr *)&journal, sizeof journal) < 0)
        return;
    for (usec_t pause = USEC_PER_MSEC; pause < USEC_PER_SEC && ioctl(fd, SIOCOUTQ, &unread) >= 0 && unread > 0;
         pause *= 2)
        sleep_usec(pause);
}

static void journal_lines(Pump *pump, bool all) {
    char *line = pump->pending, *end = line + pump->n_pending;
    usec_t now = monotonic_now();

    if (now - pump->window_start > WINDOW) {
        pump->window_start = now;
        pump->in_window = 0;
    }

    pump->gather_until = 0;
    while (line < end) {
        if (pump->sparing && !all && end - line < CHUNK_SIZE && now < pump->last_bulk + SPARING_DISTANCE) {
            pump->gather_until = pump->last_bulk + SPARING_DISTANCE;
            break;
        }

        bool bulk = pump->sparing || pump->in_window >= SINGLE_LINES_MAX;
        char *stop = bulk ? memrchr(line, '\n', (size_t)(end - line)) : memchr(line, '\n', (size_t)(end - line));

        if (!stop && !all && end - line < CHUNK_SIZE)
            break;
        journal_output(pump->drain.job, pump->id, line, (size_t)((stop ?: end) - line));
        line = stop ? stop + 1 : end;

        if (++pump->in_window == SINGLE_LINES_MAX)
            (void)fcntl(pump->drain.output, F_SETPIPE_SZ, CHUNK_SIZE);
        if (++pump->n_entries == SPARING_LINES_MAX)
            pump->sparing = journal_has_one_limit_for_all();
        if (bulk) {
            sleep_usec(pump->last_bulk + BULK_DISTANCE - monotonic_now());
            pump->last_bulk = monotonic_now();
        }
    }
    pump->n_pending = (size_t)(end - line);
    memmove(pump->pending, line, pump->n_pending);
}

static size_t take_output(Pump *pump) {
    char *fresh = pump->pending + pump->n_pending;
    ssize_t n = TEMP_FAILURE_RETRY(read(pump->drain.output, fresh, CHUNK_SIZE - pump->n_pending));
    size_t size = (size_t)MAX(n, 0);

    if (pump->drain.forward >= 0 && write_all(pump->drain.forward, fresh, size) < 0)
        closep(&pump->drain.forward);
    if (size > 0)
        mail_append(&pump->mail, fresh, size);

    pump->n_pending += pump->drain.to_journal ? size : 0;
    journal_lines(pump, /* all= */ size == 0);
    if (size == 0)
        closep(&pump->drain.output);
    return size;
}

/* Takes all that the shell wrote, but does not chase a background process that goes on writing. */
static void take_output_so_far(Pump *pump) {
    int queued = 0;

    (void)ioctl(pump->drain.output, FIONREAD, &queued);
    while (queued > 0 && pump->drain.output >= 0)
        queued -= (int)take_output(pump);
}

/* Background processes must not block on the output while the mailer takes its time. */
static void send_aside(Pump *pump) {
    pid_t pid = pump->drain.output >= 0 && !pump->mail.off ? fork() : -1;

    if (pid > 0) {
        pump->sender = pid;
        mail_discard(&pump->mail);
        return;
    }
    if (pid == 0)
        closep(&pump->drain.output);
    mail_send(&pump->mail);
    if (pid == 0) {
        wait_for_journal();
        _exit(EXIT_SUCCESS);
    }
}

static void finish_mail(Pump *pump, const Run *run) {
    const Job *job = pump->drain.job;

    if (!mail_is_wanted(job, run, pump->mail.has_body)) {
        mail_discard(&pump->mail);
        return;
    }

    /* Cron adds nothing. But an end that the job did not choose needs a word, and so does an empty mail. */
    if (job->options.mail_metadata || !pump->mail.has_body || run->result == RESULT_TIMEOUT ||
        run->result == RESULT_OOM || run->result == RESULT_REPLACED) {
        _cleanup_free_ char *outcome = run_describe_result(run);
        _cleanup_free_ char *text = xasprintf("%s%s %s after %s.\n", pump->mail.has_body ? "\n-- \n" : "", pump->id,
                                              outcome, format_duration(run->duration).text);

        mail_append(&pump->mail, text, strlen(text));
    }
    send_aside(pump);
}

/* Debian's cron and anacron mail as soon as the shell has exited. */
static usec_t mail_wait(const Job *job) {
    return job->source.dialect == DIALECT_CRONIE && job->source.format != FORMAT_ANACRON ? MAIL_WAIT : 0;
}

void output_drain(const Drain *drain) {
    _cleanup_free_ char *id = run_id(drain->job->name, drain->run), *pending = xcalloc(CHUNK_SIZE, 1);
    Pump pump = {.drain = *drain, .id = id, .mail = mail_begin(drain->job, drain->account), .pending = pending};
    Run run = *drain->run;
    usec_t mail_by = 0;

    if (drain->forward >= 0 || drain->run->trigger == TRIGGER_BACKFILL)
        mail_discard(&pump.mail);

    while (pump.drain.output >= 0 || pump.drain.end >= 0) {
        struct pollfd fds[] = {{pump.drain.output, POLLIN, 0}, {pump.drain.end, POLLIN, 0}};
        usec_t wake = MIN(mail_by != 0 && !pump.mail.off ? mail_by : NEVER, pump.gather_until ?: NEVER);

        (void)poll(fds, ELEMENTSOF(fds),
                   wake == NEVER ? -1 : (int)(MAX(wake - monotonic_now(), 0) / USEC_PER_MSEC) + 1);
        if (fds[0].revents)
            (void)take_output(&pump);
        else if (pump.gather_until != 0)
            journal_lines(&pump, /* all= */ false);
        if (fds[1].revents) {
            run_end_read(pump.drain.end, &run);
            closep(&pump.drain.end);
            take_output_so_far(&pump);
            mail_by = monotonic_now() + mail_wait(drain->job);
        }
        if (mail_by != 0 && !pump.mail.off && monotonic_now() >= mail_by)
            finish_mail(&pump, &run);
    }

    finish_mail(&pump, &run);
    if (pump.sender > 0)
        (void)waitpid(pump.sender, NULL, 0);
    wait_for_journal();
}
