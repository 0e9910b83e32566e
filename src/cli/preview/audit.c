/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "analysis/audit.h"
#include "base/alloc.h"
#include "base/capture.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/strv.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/confirm.h"
#include "cli/json.h"
#include "cli/preview/subject.h"
#include "cli/terminal.h"
#include "crontab/clock-changes.h"

#define UNIT_NAME_MAX 255
/* A reload may take this long on a host with many units. */
#define RELOAD_TIME SEC_PER_MINUTE

static Subject subject;
static bool arg_user, arg_fix, arg_yes;

typedef struct Report {
    Auditor auditor;
    Audit *audits;
    size_t n, n_faulty, n_with_work;
} Report;

static void report_done(Report *report) {
    FOREACH_ARRAY(audit, report->audits, report->n)
        audit_done(audit);
    free(report->audits);
    host_timers_done(&report->auditor.timers);
    analyzer_done(&report->auditor.analyzer);
}

/* A timer that is only enabled, and not named, may well be masked, gone or ours. */
static int add_timer(Report *report, const char *name, bool named) {
    _cleanup_(audit_done) Audit audit = {};

    int r = audit_timer(&report->auditor, name, &audit);
    if (report->auditor.analyzer.error < 0) {
        (void)log_errno(report->auditor.analyzer.error, "Cannot ask systemd-analyze");
        return EXIT_FAILURE;
    }
    if (named && r < 0)
        return usage_error(audit.masked ? "%s is masked." : "There is no timer %s.", name);
    if (named && audit.ours)
        return usage_error("%s is crontimer's own, and loses nothing. See crontimer explain.", name);

    FOREACH_ARRAY(known, report->audits, report->n)
        if (streq(known->name, audit.name))
            return EXIT_SUCCESS;
    if (r >= 0 && !audit.ours) {
        report->n_faulty += !audit_is_clean(&audit);
        report->n_with_work += audit_has_work(&audit);
        ARRAY_APPEND(report->audits, report->n, TAKE_VALUE(audit, (Audit){}));
    }
    return EXIT_SUCCESS;
}

static int add_named_timer(Report *report, const char *operand) {
    _cleanup_free_ char *name = text_join(operand, endswith(operand, ".timer") ? "" : ".timer", NULL);

    if (!in_charset(name, ALPHANUMERICAL ":-_.\\@") || strchr(".@", *name) || strlen(name) > UNIT_NAME_MAX)
        return usage_error(
            "\"%s\" is not the name of a timer. For files outside this host's unit directories, use --root.", operand);
    return add_timer(report, name, /* named= */ true);
}

static json_t *json_fault(const Fault *fault) {
    _cleanup_free_ char *words = fault_in_words(fault);
    json_t *object = json_object(), *starts = json_array();

    FOREACH_ARRAY(start, fault->starts.items, fault->starts.n)
        json_add(starts, json_start(fault->zone, *start));
    json_set(object, "kind", json_text(fault_kind_to_string(fault->kind)));
    json_set(object, "certain", json_boolean(fault->certain));
    json_set(object, "zone", json_text(zone_name(fault->zone)));
    json_set(object, "change", json_start(fault->zone, fault->change.at));
    json_set(object, "starts", starts);
    json_set(object, "message", json_text(words));
    return object;
}

static void print_json(const Report *report) {
    Stream stream = {};

    FOREACH_ARRAY(audit, report->audits, report->n) {
        json_t *object = json_object(), *calendars = json_array(), *faults = json_array();

        STRV_FOREACH(calendar, audit->calendars)
            json_add(calendars, json_text(*calendar));
        FOREACH_ARRAY(fault, audit->forecast.faults, audit->forecast.n)
            json_add(faults, json_fault(fault));
        json_set(object, "timer", json_text(audit->name));
        json_set(object, "file", json_text(audit->path));
        json_set(object, "calendars", calendars);
        json_set(object, "faults", faults);
        json_set(object, "fix", json_text(!audit->old_fixes ? "none" : audit->misfit ? "misfit" : "fits"));
        json_set(object, "mendable", json_boolean(audit_has_work(audit)));
        json_set(object, "trouble", json_text(audit->trouble));
        stream_add(&stream, object);
    }
    stream_end(&stream);
}

_printf_(2, 3) static void print_indented(const char *colour, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    _cleanup_free_ char *raw = xvasprintf(format, arguments), *text = text_printable(raw);
    va_end(arguments);
    printf("  %s%s%s\n", ansi(colour), text, ansi(ANSI_NORMAL));
}

static void print_remaining(const Audit *audit) {
    const Fault *fault = audit->remaining.faults;

    if (!fault || audit->trouble)
        return;

    const Transition *change = &fault->change;
    print_indented(ANSI_YELLOW, "A drop-in %s. Write its times in UTC, or move its fixed times out of %s-%s.",
                   audit->mendable ? "mends only a part of that" : "cannot mend that",
                   wall_time_text(change->at + MIN(change->before, change->after)).text,
                   wall_time_text(change->at + MAX(change->before, change->after) - 1).text);
}

static void print_audit(const Audit *audit, const Zone *host_zone) {
    _cleanup_free_ char *name = text_printable(audit->name);

    printf("%s%s%s\n", ansi(ANSI_BOLD), name, ansi(ANSI_NORMAL));
    STRV_FOREACH(calendar, audit->trouble ? NULL : audit->calendars)
        print_indented(ANSI_DIM, "OnCalendar=%s", *calendar);
    if (audit->trouble)
        print_indented("", "%s", audit->trouble);
    STRV_FOREACH(path, audit->misfit ? audit->old_fixes : NULL)
        print_indented("", "Its fix no longer fits it: %s", *path);
    FOREACH_ARRAY(fault, audit->forecast.faults, audit->forecast.n) {
        _cleanup_free_ char *words = fault_in_words(fault);

        if (fault->zone == host_zone)
            print_indented("", "%s", words);
        else
            print_indented("", "%.*s in %s.", (int)strlen(words) - 1, words, zone_name(fault->zone));
    }
    print_remaining(audit);
    (void)putchar('\n');
}

static void print_text(const Report *report) {
    FOREACH_ARRAY(audit, report->audits, report->n)
        if (!audit_is_clean(audit))
            print_audit(audit, report->auditor.zone);

    printf("%zu timer%s in %s, for the next two years: ", report->n, plural(report->n),
           zone_name(report->auditor.zone));
    if (report->n_faulty == 0)
        (void)puts("no start is lost or doubled.");
    else
        printf("%zu need%s attention.\n", report->n_faulty, report->n_faulty == 1 ? "s" : "");
    if (report->n_with_work > 0 && !arg_fix)
        printf("With --fix, this shows and offers a drop-in for %zu of them.\n", report->n_with_work);
}

static void print_work(const Audit *audit) {
    _cleanup_(buffer_done) Buffer raw = {}, text = {};

    STRV_FOREACH(old, audit->old_fixes)
        if (!streq_ptr(*old, audit->fix_path))
            buffer_printf(&raw, "\nTo remove: %s%s\n", common.root ?: "", *old);
    if (audit->fix_text)
        buffer_printf(&raw, "\nTo write: %s%s\n%s", common.root ?: "", audit->fix_path, audit->fix_text);
    text_put_printable_lines(&text, raw.data, raw.size);
    (void)fputs(text.data, stdout);
}

static int reload_manager(void) {
    const char *scope = arg_user ? "--user" : "--system";
    _cleanup_(buffer_done) Buffer output = {};

    if (common.root || sd_booted() <= 0 ||
        capture_program(WORDS("systemctl", scope, "daemon-reload"), (const char *const *)environ, READ_CHUNK,
                        &output) == 0)
        return 0;
    return log_failure(EIO, "The files are written, but count only after: systemctl %s daemon-reload", scope);
}

static int fix_timers(const Report *report) {
    bool remaining = false;
    size_t n_done = 0;

    FOREACH_ARRAY(audit, report->audits, report->n)
        if (audit_has_work(audit))
            print_work(audit);
    (void)putchar('\n');
    if (!arg_yes && !(isatty(STDIN_FILENO) && is_confirmed())) {
        (void)puts("Nothing was changed. With --yes, there is no question.");
        return EXIT_PROBLEMS;
    }

    (void)fflush(stdout);
    FOREACH_ARRAY(audit, report->audits, report->n) {
        remaining |= audit->trouble || audit->remaining.n > 0;
        if (!audit_has_work(audit))
            continue;

        /* systemd would start the timer at once for a line whose time has just passed. */
        bool too_late = !common.root && audit->fix_text && audit->fix_begins < time_now() + RELOAD_TIME;
        int r = too_late ? 0 : audit_apply_fix(&report->auditor, audit);
        if (too_late)
            log_error("%s is left as it is, since the clocks are changing. Try again afterwards.", audit->name);
        else if (r < 0)
            (void)log_errno(r, "Cannot change the drop-ins of %s", audit->name);
        else
            n_done++;
    }
    bool failed = (n_done > 0 && reload_manager() < 0) || n_done < report->n_with_work;
    printf("Changed the drop-ins of %zu timer%s.\n", n_done, plural(n_done));
    return failed || remaining ? EXIT_PROBLEMS : EXIT_SUCCESS;
}

static int audit_run(int n_operands, char **operands) {
    _cleanup_(host_freep) Host *host = NULL;

    if (arg_yes && !arg_fix)
        return usage_error("--yes goes with --fix.");
    if (arg_fix && common.json)
        return usage_error("Give only one of --fix and --json.");
    if (arg_fix && !common.root && (subject.zone || subject.from))
        return usage_error("A fix for another zone or time would start this host's timers wrongly. With --fix, "
                           "--zone and --from need --root.");

    int status = subject_host(&subject, &host);
    if (status != EXIT_SUCCESS)
        return status;

    _cleanup_(report_done) Report report = {
        .auditor = {.timers.root_fd = -1, .analyzer.root = common.root, .zone = host->zone, .now = host->now},
    };
    int r = host_timers_load(common.root, arg_user, &report.auditor.timers);
    if (r < 0) {
        (void)log_errno(r, "Cannot read the unit directories");
        return EXIT_FAILURE;
    }

    for (int i = 0; i < n_operands && status == EXIT_SUCCESS; i++)
        status = add_named_timer(&report, operands[i]);
    STRV_FOREACH(name, n_operands == 0 ? report.auditor.timers.enabled : NULL)
        if (status == EXIT_SUCCESS)
            status = add_timer(&report, *name, /* named= */ false);
    if (status != EXIT_SUCCESS)
        return status;

    if (!arg_fix)
        pager_open();
    (common.json ? print_json : print_text)(&report);
    if (arg_fix && report.n_with_work > 0)
        return fix_timers(&report);
    return report.n_faulty > 0 ? EXIT_PROBLEMS : EXIT_SUCCESS;
}

const Command audit_command = {
    .name = "audit",
    .operands = "[TIMER...]",
    .summary = "Find the starts that clock changes take from other systemd timers",
    .flags =
        (const Flag[]){
            {"fix", 0, NULL, "Show drop-ins that mend them, ask, and write them", .set = &arg_fix},
            {"yes", 'y', NULL, "Do not ask", .set = &arg_yes},
            {"user", 0, NULL, "Look at the timers of your own systemd", .set = &arg_user},
            ZONE_FLAG(subject.zone),
            FROM_FLAG(subject.from),
            {},
        },
    .max_operands = -1,
    .reads = true,
    .run = audit_run,
};
