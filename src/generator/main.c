/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes a timer and a service for each job. `crontimer apply` starts the timers: one that a target wanted would stay
 * loaded for good, and then each edit would need a reload. */

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/strv.h"
#include "base/text.h"
#include "config.h"
#include "crontab/host.h"
#include "systemd/cron-unit.h"
#include "systemd/unit-text.h"

/* PID 1 does nothing else while it waits for us. `apply` runs next, and writes whatever we have not. */
#define READ_PATIENCE USEC_PER_SEC
#define SECONDS_MAX 4

#define POLL_SERVICE "crontimer-poll.service"

typedef struct Arguments {
    const char *root;
    Dialect dialect;
    time_t now;
    const char *directory;
} Arguments;

static const char usage[] =
    "Usage: crontimer-generator [--root DIR] [--dialect debian|cronie] [--now UTC] DIR [DIR DIR]";

static int write_file(int directory, const char *file, const Buffer *text) {
    if (strchr(file, '/')) {
        _cleanup_free_ char *parent = xstrndup(file, strcspn(file, "/"));

        (void)mkdirat(directory, parent, 0755);
    }

    _cleanup_close_ int fd = openat(directory, file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (fd < 0)
        return log_errno(errno, "Cannot create %s", file);

    int r = write_all(fd, text->data, text->size);
    if (r < 0) {
        (void)unlinkat(directory, file, 0);
        return log_errno(r, "Cannot write %s", file);
    }
    return 0;
}

static int write_units(int directory, UnitContext *context, const Job *job) {
    _cleanup_(job_units_done) JobUnits units = job_units_begin(job, context);
    int r = 0;

    job_units_finish(&units, job, context);
    for (UnitKind kind = 0; kind < N_UNIT_KINDS && r >= 0; kind++)
        if (units.text[kind].data) {
            _cleanup_free_ char *file = unit_file_of(job->name, kind);

            r = write_file(directory, file, &units.text[kind]);
        }
    return r;
}

/* Returns 0 if there is nothing more to do. */
static int parse_arguments(int argc, char **argv, Arguments *arguments) {
    static const struct option options[] = {
        {"root", required_argument, NULL, 'r'}, {"dialect", required_argument, NULL, 'd'},
        {"now", required_argument, NULL, 'n'},  {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},    {},
    };

    for (int c; (c = getopt_long(argc, argv, "h", options, NULL)) >= 0;) {
        if (c == 'h' || c == 'V') {
            (void)puts(c == 'h' ? usage : "crontimer-generator " PROJECT_VERSION);
            return 0;
        }
        if (c == 'r')
            arguments->root = optarg;
        else if (!(c == 'd' && dialect_from_string(optarg, &arguments->dialect) >= 0) &&
                 !(c == 'n' && parse_utc(optarg, &arguments->now) >= 0))
            return log_failure(EINVAL, "%s", usage);
    }

    if (argc - optind != 1 && argc - optind != 3)
        return log_failure(EINVAL, "%s", usage);
    arguments->directory = argv[optind];
    return 1;
}

/* A mount raises no event in the directory that it covers. The names that end in a dash stand for all below. No unit
 * of ours may name these mounts: PID 1 would keep them as not found, and never read their drop-ins. */
static int write_mount_drop_ins(int directory) {
    STRV_FOREACH(mount, WORDS("etc-anacrontab", "etc-cron.d", "etc-cron.d-", "etc-crontab", "var-spool",
                              "var-spool-anacron", "var-spool-cron", "var-spool-cron-")) {
        _cleanup_free_ char *file = text_join(*mount, MOUNT_DROP_IN, NULL);
        _cleanup_(buffer_done) Buffer text = {};

        buffer_puts(&text, "[Unit]\nWants=" POLL_SERVICE "\nBefore=" POLL_SERVICE " " MAIN_SERVICE
                           "\nOnSuccess=" POLL_SERVICE "\n");
        int r = write_file(directory, file, &text);
        if (r < 0)
            return r;
    }
    return 0;
}

static _noreturn_ void give_up(int signal) {
    (void)signal;
    _exit(EXIT_FAILURE);
}

static int run(const Arguments *arguments) {
    _cleanup_close_ int directory = open(arguments->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return log_errno(errno, "Cannot open %s", arguments->directory);

    int result = 0;
    if (!arguments->root) {
        result = write_file(directory, RELOADED_FLAG, &(Buffer){}) ?: write_mount_drop_ins(directory);
        (void)signal(SIGALRM, give_up);
        (void)alarm(SECONDS_MAX);
    }

    /* Bad lines are left to `apply`, which has the journal and reports each once. */
    _cleanup_(host_freep) Host *host = host_new(arguments->root, arguments->dialect, arguments->now);
    _cleanup_(snapshot_done) Snapshot snapshot =
        snapshot_take(host->root, host->dialect, SNAPSHOT_TO_SCHEDULE, READ_PATIENCE);
    int r = host_load_snapshot(host, &snapshot);
    result = MIN(result, r);

    _cleanup_(unit_context_done) UnitContext context = unit_context_load(arguments->root, host);
    r = context.cron_unit.n == 0 && !arguments->root
            ? write_file(directory, NOTHING_INHERITED_FLAG, &(Buffer){})
            : cron_unit_write_drop_ins(&context.cron_unit, context.drop_ins, directory, host->dialect);
    result = MIN(result, r);
    FOREACH_ARRAY(job, host->jobs, host->n_jobs) {
        r = write_units(directory, &context, *job);
        result = MIN(result, r);
    }
    return result;
}

int main(int argc, char **argv) {
    Arguments arguments = {.dialect = dialect_default(), .now = time_now()};

    int r = parse_arguments(argc, argv, &arguments);
    if (r <= 0)
        return r < 0 ? 2 : EXIT_SUCCESS;

    if (getenv("SYSTEMD_SCOPE"))
        log_set_sink(log_to_kmsg);
    (void)umask(0022);
    return run(&arguments) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
