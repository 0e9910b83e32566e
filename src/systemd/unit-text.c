/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/printable.h"
#include "base/text.h"
#include "config.h"
#include "crontab/settings.h"
#include "systemd/cron-unit.h"
#include "systemd/start-socket.h"
#include "systemd/unit-text.h"

#define TEXT_MAX 256
#define COMMAND_SHOWN_MAX 120

#define PULL_SERVICE "[Unit]\nWants=%i.service\n"

const char *const unit_suffixes[N_UNIT_KINDS] = {".service", ".timer", ".service.d/zz-crontimer.conf",
                                                 ".service.d/00-crontimer.conf"};

char *unit_file_of(const char *job_name, UnitKind kind) {
    return text_join(kind == UNIT_RUNNER_DROP_IN ? RUNNER_TEMPLATE : "", job_name, unit_suffixes[kind], NULL);
}

void unit_put_text(Buffer *out, const char *text, size_t max) {
    char printable[TEXT_MAX];
    const char *p = text_printable_into(text, printable, MIN(max, sizeof printable));
    const char *end = p + length_without_trailing_blanks(p, strlen(p));

    /* "%" starts a specifier, and a final backslash joins the next line. */
    for (const char *percent; (percent = memchr(p, '%', (size_t)(end - p))); p = percent + 1) {
        buffer_append(out, p, (size_t)(percent - p));
        buffer_puts(out, "%%");
    }
    buffer_append(out, p, (size_t)(end - p));
    if (end > p && end[-1] == '\\')
        buffer_puts(out, "...");
}

/* No line number and no SourcePath=: with either, an edit would change the units of all other lines. */
static void put_header(Buffer *out, const Job *job) {
    buffer_puts(out, UNIT_HEADER);
    unit_put_text(out, job->source.path, TEXT_MAX);
    buffer_puts(out, "\n[Unit]\nDescription=");
}

/* Without default dependencies, a start does not walk the whole boot's units. The main service and the slice carry the
 * order, and the slice stops the job at shutdown. */
#define COMMON_SETTINGS \
    "\nDocumentation=man:crontimer(7)\n" \
    "DefaultDependencies=no\n" \
    "IgnoreOnIsolate=yes\n"
#define NO_START_LIMIT "StartLimitIntervalSec=0\n"

/* PID 1 keeps a running or failed service loaded, so its text should not change with its command. */
static void put_service_header(Buffer *out, const Job *job) {
    put_header(out, job);
    if (job->source.public && !job->label && *job->command)
        unit_put_text(out, job->command, COMMAND_SHOWN_MAX);
    else {
        buffer_puts(out, "Cron job ");
        if (job->label) {
            unit_put_text(out, job->label, COMMAND_SHOWN_MAX);
            buffer_putc(out, ' ');
        }
        buffer_puts(out, "of ");
        unit_put_text(out, job->user, COMMAND_SHOWN_MAX);
        buffer_puts(out, ", from ");
        unit_put_text(out, job->source.path, TEXT_MAX);
    }
    buffer_puts(out, COMMON_SETTINGS "After=" MAIN_SERVICE "\n");
}

static void put_service_section(Buffer *out, const Job *job) {
    _cleanup_free_ char *slice = unit_slice_of_user(job->user);

    buffer_puts(out, "\n[Service]\nSlice=");
    buffer_puts(out, slice);
    buffer_puts(out, "\nOOMPolicy=continue\n");
}

void unit_service_text(const Job *job, Buffer *out) {
    put_service_header(out, job);
    buffer_puts(out, NO_START_LIMIT);
    put_service_section(out, job);
    /* The runner ends a run's processes itself, and hands the service on when it leaves with a long run. */
    buffer_puts(out, "ExecStart=" RUNNER_PATH " %N\n"
                     "KillMode=process\n"
                     "NotifyAccess=main\n"
                     "StandardOutput=null\n");
    /* Or a job that logs a lot could cost its run's record. PID 1 does not pass 0 on to journald. */
    buffer_puts(out, "LogRateLimitIntervalSec=1us\n");
}

/* `twin` is NULL for the job's own service. */
static void put_stub_service(JobUnits *units, const Job *job, const char *name, const char *twin,
                             const JobSettings *settings) {
    _cleanup_free_ char *socket = start_socket_path(twin ?: name);
    bool restarts = job_settings_restart(settings);
    Buffer *out = &units->text[UNIT_SERVICE];

    put_service_header(out, job);
    /* Restart= needs the limit, which the supervisor resets for each run. */
    buffer_puts(out, restarts ? "" : NO_START_LIMIT);
    /* Whoever starts the service gets a supervisor first, and no start unless that one has a run for it. */
    if (!twin)
        buffer_printf(out, "Wants=" RUNNER_TEMPLATE "%s.service\n", name);
    /* For systemctl stop. StopPropagatedFrom= would also end a twin when the earlier run ends by itself, and either
     * would pass on the tries of Restart=. */
    else if (!restarts)
        buffer_printf(out, "PartOf=%s.service\n", name);
    /* The link goes with the job, perhaps while a start is queued. */
    buffer_printf(out, "ConditionPathExists=%s\nConditionPathIsSymbolicLink=!%s\n", socket, socket);

    put_service_section(out, job);
    buffer_printf(out, "ExecStart=" EXEC_PATH "\nStandardInput=file:%s\nSyslogIdentifier=%s\n", socket, name);
    if (restarts)
        buffer_printf(out, "RestartPreventExitStatus=%i %i\n", STUB_EXIT_CUT_OFF, STUB_EXIT_TIMEOUT);
    /* Without a User=, DynamicUser= makes one up. */
    if (!streq(job->user, "root")) {
        buffer_puts(out, "User=");
        unit_put_text(out, job->user, TEXT_MAX);
        buffer_putc(out, '\n');
    }
    if (job_settings_have(settings, "RootDirectory RootImage TemporaryFileSystem"))
        buffer_puts(out, "BindReadOnlyPaths=" EXEC_PATH "\n");
    if (job_setting(settings, "NoExecPaths"))
        buffer_puts(out, "ExecPaths=" EXEC_PATH "\n");
    buffer_puts(out, settings->inherited.data ?: "");
    if (!settings->for_visit)
        settings_put(job, out);

    /* What the stub needs beyond a shell's calls. None of them can open a socket. */
    if (job_setting(settings, "SystemCallFilter"))
        buffer_puts(&units->text[UNIT_DROP_IN],
                    UNIT_HEADER "its settings\n[Service]\nSystemCallFilter=recvmsg sendmsg poll ppoll signalfd4\n");
}

static void put_runner_drop_in(JobUnits *units, const Job *job, const JobSettings *settings) {
    _cleanup_free_ char *slice = unit_slice_of_user(job->user);
    Buffer *out = &units->text[UNIT_RUNNER_DROP_IN];

    buffer_puts(out, UNIT_HEADER "its settings\n");
    /* That spares the runner a connection to PID 1, which costs half as much as a start. */
    if (job_settings_allow_idle_start(settings))
        buffer_puts(out, PULL_SERVICE);
    buffer_printf(out, "[Service]\nSlice=%s\n", slice);
    placement_put(units->placement, job->user, out);
}

JobUnits twin_units_make(const Job *job, const char *job_name, const char *twin_name, const JobSettings *settings) {
    JobUnits units = {.has_settings = true};

    put_stub_service(&units, job, job_name, twin_name, settings);
    return units;
}

static void put_timer(Buffer *out, const Job *job, bool has_settings, const Zone *host_zone, time_t now) {
    _cleanup_free_ char *schedule = job_schedule_words(job);
    put_header(out, job);
    unit_put_text(out, schedule, TEXT_MAX);
    if (job->options.zone) {
        buffer_putc(out, ' ');
        buffer_puts(out, zone_name(job->options.zone));
    }
    buffer_puts(out, " in ");
    unit_put_text(out, job->source.path, TEXT_MAX);
    buffer_puts(out, COMMON_SETTINGS NO_START_LIMIT "Conflicts=shutdown.target\n");
    /* While the timer was stopped, its list of starts may have run out, or a slot may have passed that is owed. */
    if (plan_renewal(job, now) != 0 || (job->options.persistent && schedule_has_slots(&job->schedule)))
        buffer_puts(out, "Wants=" CHANGED_SERVICE "\n");
    buffer_puts(out, "\n[Timer]\nAccuracySec=1us\n");
    if (has_settings)
        buffer_printf(out, "Unit=" RUNNER_TEMPLATE "%s.service\n", job->name);
    plan_timer(job, host_zone, now, out);
}

UnitContext unit_context_load(const char *root, const Host *host) {
    UnitContext context = {.drop_ins = drop_ins_load(root), .host_zone = host->zone, .now = host->now};

    context.cron_unit = cron_unit_read(context.drop_ins, host->dialect);
    return context;
}

void unit_context_done(UnitContext *context) {
    drop_ins_free(TAKE_PTR(context->drop_ins));
    unit_entries_done(&context->cron_unit);
    placer_done(&context->placer);
}

bool job_is_plain(const Job *job, const UnitContext *context) {
    _cleanup_(buffer_done) Buffer sandbox = {};

    cron_unit_put(&context->cron_unit, HERITAGE_SANDBOX, job->source.dialect, &sandbox);
    return !sandbox.data && !job_has_settings(job, context->drop_ins);
}

JobUnits job_units_begin(const Job *job, UnitContext *context) {
    JobUnits units = {.has_settings = !job_is_plain(job, context)};

    units.placement = placer_add(&context->placer, job, context->now);
    if (job->schedule.class != SCHEDULE_BOOT)
        put_timer(&units.text[UNIT_TIMER], job, units.has_settings, context->host_zone, context->now);
    return units;
}

void job_units_finish(JobUnits *units, const Job *job, const UnitContext *context) {
    Buffer *service = &units->text[UNIT_SERVICE];

    if (units->has_settings) {
        _cleanup_(job_settings_done) JobSettings settings =
            job_settings_read_with(job, job->name, context->drop_ins, &context->cron_unit);

        put_stub_service(units, job, job->name, /* twin= */ NULL, &settings);
        put_runner_drop_in(units, job, &settings);
        return;
    }
    unit_service_text(job, service);
    cron_unit_put(&context->cron_unit, HERITAGE_PROCESS, job->source.dialect, service);
    placement_put(units->placement, job->user, service);
}

void job_units_done(JobUnits *units) {
    FOREACH_ARRAY(text, units->text, N_UNIT_KINDS)
        buffer_done(text);
}

/* Fails if there is no such file, as during a reload. */
static int file_holds(const char *job_name, UnitKind kind, const char *part) {
    _cleanup_free_ char *file = unit_file_of(job_name, kind), *path = text_join(GENERATOR_DIR "/", file, NULL);
    _cleanup_(buffer_done) Buffer text = {};

    int r = read_file_at(AT_FDCWD, path, READ_CHUNK, &text);
    return r < 0 ? r : text.size == 0 ? -ENODATA : strstr(text.data, part) != NULL;
}

int unit_has_runner_beside(const char *job_name) {
    return file_holds(job_name, UNIT_SERVICE, "\nWants=" RUNNER_TEMPLATE);
}

/* In doubt, the job's own service is the answer that works for both kinds. */
char *unit_of_runner(const char *job_name) {
    return text_join(unit_has_runner_beside(job_name) > 0 ? RUNNER_TEMPLATE : "", job_name, NULL);
}

bool unit_runner_pulls_service(const char *job_name) {
    return file_holds(job_name, UNIT_RUNNER_DROP_IN, PULL_SERVICE) > 0;
}
