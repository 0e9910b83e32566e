/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "analysis/audit.h"
#include "analysis/mend.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "systemd/unit-text.h"

/* Early, so that an override that replaces the schedule later drops these lines with it. The late name is for a timer
 * that has such an override already. */
#define EARLY_FIX "50-crontimer-clock-changes.conf"
#define LATE_FIX "zz-crontimer-clock-changes.conf"

#define RECURRING_KEYS "OnUnitActiveSec OnUnitInactiveSec"
#define TRIGGER_KEYS "OnCalendar OnActiveSec OnBootSec OnStartupSec " RECURRING_KEYS
#define CALENDARS_MAX 200

/* What is in force of a timer's settings. */
typedef struct Settings {
    char **fix_calendars;
    const char *last_reset; /* the name of the last drop-in that empties the list of triggers */
    time_t spread;
} Settings;

typedef struct OwnedLines {
    TimerLine **items;
    size_t n;
} OwnedLines;

static void settings_done(Settings *settings) {
    strv_free(settings->fix_calendars);
}

static void owned_lines_done(OwnedLines *owned) {
    FOREACH_ARRAY(line, owned->items, owned->n) {
        timer_line_done(*line);
        free(*line);
    }
    free(owned->items);
}

void audit_done(Audit *audit) {
    free(audit->name);
    free(audit->path);
    strv_free(audit->calendars);
    free(audit->trouble);
    forecast_done(&audit->forecast);
    strv_free(audit->old_fixes);
    free(audit->fix_path);
    free(audit->fix_text);
    forecast_done(&audit->remaining);
}

static char *fix_path(const Auditor *auditor, const Audit *audit, const char *filename) {
    return text_join(auditor->timers.configuration, "/", audit->name, ".d/", filename, NULL);
}

static bool is_fix(const Auditor *auditor, const Audit *audit, const char *path) {
    _cleanup_free_ char *own = fix_path(auditor, audit, path_filename(path));

    return word_in(path_filename(path), EARLY_FIX " " LATE_FIX) && streq(path, own);
}

static void put_unescaped(Buffer *out, const char *s, const char *end) {
    for (; s < end; s++)
        if (startswith(s, "\\x") && end - s >= 4) {
            buffer_putc(out, (char)strtol((char[]){s[2], s[3], '\0'}, NULL, 16));
            s += 3;
        } else
            buffer_putc(out, *s == '-' ? '/' : *s);
}

/* A template may take its times from its instance. Any other specifier stays. */
static char *with_instance(const char *value, const char *name) {
    const char *at = strchr(name, '@'), *end = strrchr(name, '.');
    Buffer out = {};

    for (; *value; value++)
        if (!at || at + 1 == end || value[0] != '%' || (value[1] != 'i' && value[1] != 'I'))
            buffer_putc(&out, *value);
        else if (*++value == 'i')
            buffer_append(&out, at + 1, (size_t)(end - at - 1));
        else
            put_unescaped(&out, at + 1, end);
    return buffer_take(&out);
}

/* systemd passes over a value that it cannot read. */
static time_t span_setting(Analyzer *analyzer, const UnitEntries *entries, const char *key, time_t span) {
    FOREACH_ARRAY(entry, entries->items, entries->n)
        if (entry->value && streq(entry->section, "Timer") && streq(entry->key, key))
            (void)analyzer_span(analyzer, entry->value, &span);
    return span;
}

static Settings read_settings(Auditor *auditor, const TimerFiles *files, Audit *audit) {
    const UnitEntry *defer = unit_entries_last(&files->entries, "Timer", "DeferReactivation");
    Settings settings = {.last_reset = ""};
    bool recurs = false;

    FOREACH_ARRAY(entry, files->entries.items, files->entries.n) {
        if (!entry->value || !streq(entry->section, "Timer") || !word_in(entry->key, TRIGGER_KEYS))
            continue;

        if (!*entry->value) {
            strv_free(TAKE_PTR(audit->calendars));
            strv_free(TAKE_PTR(settings.fix_calendars));
            settings.last_reset = streq_ptr(entry->path, files->path) ? "" : path_filename(entry->path);
            recurs = false;
        } else if (!streq(entry->key, "OnCalendar"))
            recurs |= word_in(entry->key, RECURRING_KEYS);
        else
            strv_consume(is_fix(auditor, audit, entry->path) ? &settings.fix_calendars : &audit->calendars,
                         with_instance(entry->value, audit->name));
    }

    /* With these, the next search may set out at any time. */
    if (recurs || (defer && parse_boolean(defer->value) > 0))
        settings.spread = DURATION_MAX;
    else if (audit->calendars)
        settings.spread = span_setting(&auditor->analyzer, &files->entries, "RandomizedDelaySec", 0) +
                          span_setting(&auditor->analyzer, &files->entries, "AccuracySec", SEC_PER_MINUTE);
    return settings;
}

static void give_up(Audit *audit, const char *expression, const char *why) {
    if (!audit->trouble)
        audit->trouble = xasprintf("It cannot be judged, since OnCalendar=%.200s %s.", expression, why);
}

static void add_line(Auditor *auditor, Audit *audit, const char *expression, OwnedLines *owned) {
    TimerLine line;

    int r = timer_line_read(&auditor->analyzer, expression, auditor->zone, auditor->now, &line);
    if (r >= 0)
        ARRAY_APPEND(owned->items, owned->n, memcpy(xcalloc(1, sizeof line), &line, sizeof line));
    else if (r == -EOPNOTSUPP)
        give_up(audit, expression, "has fractions of a second, or an abbreviation in place of a zone's name");
    else
        give_up(audit, expression,
                strchr(expression, '%') ? "has a specifier that only systemd can fill in"
                                        : "is not valid, and systemd ignores it");
}

static TimerLines lines_of(const OwnedLines *owned, size_t n_authored, time_t spread) {
    return (TimerLines){owned->items, owned->n, n_authored, spread};
}

static bool adds_strays(const TimerLines *lines, time_t now) {
    for (size_t i = lines->n_authored; i < lines->n; i++) {
        _cleanup_(instants_done) Instants starts = timer_line_due(lines->items[i], now, now + FORECAST_SPAN);

        FOREACH_ARRAY(start, starts.items, starts.n) {
            _cleanup_(instants_done) Instants due = timer_lines_due(lines, *start - 1, *start);

            if (due.n == 0)
                return true;
        }
    }
    return false;
}

static char *fix_text(const Auditor *auditor, const Audit *audit, const char *lines) {
    Buffer out = {};

    buffer_printf(&out,
                  "# Written by \"crontimer audit --fix\". Delete this file to undo it.\n"
                  "# It adds the starts that clock changes would take, on a host in %s, from:\n",
                  zone_name(auditor->zone));
    STRV_FOREACH(calendar, audit->calendars) {
        buffer_puts(&out, "#   ");
        unit_put_text(&out, *calendar, 200);
        buffer_putc(&out, '\n');
    }
    buffer_printf(&out, "[Timer]\n%s", lines);
    return buffer_take(&out);
}

/* Works out a new fix, and has systemd show that it helps. The old one's lines make way for it in `owned`. */
static void plan_fix(Auditor *auditor, Audit *audit, const Settings *settings, OwnedLines *owned, size_t n_authored) {
    for (; owned->n > n_authored; free(owned->items[owned->n]))
        timer_line_done(owned->items[--owned->n]);

    TimerLines lines = lines_of(owned, n_authored, settings->spread);
    audit->remaining = forecast_timer(&lines, auditor->now);
    if (forecast_count_lost(&audit->remaining) == 0 || strcmp(settings->last_reset, LATE_FIX) >= 0)
        return;

    Mend mend = mend_timer(&lines, &audit->remaining, auditor->now);
    _cleanup_free_ char *text = mend.lines, *copy = xstrdup(text ?: "");
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
        if (startswith(line, "OnCalendar="))
            add_line(auditor, audit, line + strlen("OnCalendar="), owned);

    lines = lines_of(owned, n_authored, settings->spread);
    _cleanup_(forecast_done) Forecast mended = forecast_timer(&lines, auditor->now);
    if (forecast_count_lost(&mended) >= forecast_count_lost(&audit->remaining))
        return;

    audit->mendable = forecast_count_lost(&mended) < forecast_count_lost(&audit->forecast);
    audit->fix_path = fix_path(auditor, audit, strcmp(settings->last_reset, EARLY_FIX) < 0 ? EARLY_FIX : LATE_FIX);
    audit->fix_text = fix_text(auditor, audit, text);
    audit->fix_begins = mend.first;
    forecast_done(&audit->remaining);
    audit->remaining = TAKE_VALUE(mended, (Forecast){});
}

static void judge(Auditor *auditor, Audit *audit, const Settings *settings) {
    _cleanup_(owned_lines_done) OwnedLines owned = {};

    if (strv_length(audit->calendars) > CALENDARS_MAX) {
        audit->trouble = xasprintf("It cannot be judged, since it has more than %i OnCalendar= lines.", CALENDARS_MAX);
        return;
    }
    STRV_FOREACH(expression, audit->calendars)
        add_line(auditor, audit, *expression, &owned);
    size_t n_authored = owned.n;
    STRV_FOREACH(expression, settings->fix_calendars)
        add_line(auditor, audit, *expression, &owned);
    if (audit->trouble)
        return;

    TimerLines lines = lines_of(&owned, n_authored, settings->spread);
    audit->forecast = forecast_timer(&lines, auditor->now);
    audit->misfit = audit->old_fixes && (!settings->fix_calendars || adds_strays(&lines, auditor->now));
    if (audit->misfit || audit->forecast.n > 0)
        plan_fix(auditor, audit, settings, &owned, n_authored);
    audit->misfit |= audit->old_fixes && audit->mendable;

    FOREACH_ARRAY(line, owned.items, owned.n)
        if ((*line)->error < 0)
            give_up(audit, (*line)->zoneless, "makes systemd-analyze fail");
}

int audit_timer(Auditor *auditor, const char *name, Audit *audit) {
    _cleanup_(timer_files_done) TimerFiles files = {};

    audit->name = xstrdup(host_timers_true_name(&auditor->timers, name));
    int r = host_timers_read(&auditor->timers, audit->name, &files);
    audit->masked = files.masked;
    audit->path = files.path ? xstrdup(files.path) : NULL;
    audit->ours = files.ours;
    if (files.unreadable) {
        audit->trouble =
            xasprintf("It cannot be judged, since %s cannot be read (%s).", files.unreadable, strerror(-r));
        return 0;
    }
    if (r < 0 || files.ours)
        return r;

    STRV_FOREACH(path, files.drop_ins)
        if (is_fix(auditor, audit, *path))
            strv_consume(&audit->old_fixes, xstrdup(*path));

    _cleanup_(settings_done) Settings settings = read_settings(auditor, &files, audit);
    judge(auditor, audit, &settings);
    if (audit->trouble)
        forecast_done(&audit->forecast);
    return 0;
}

/* Makes it, and its parents, if they are missing. */
static int open_host_directory(const HostTimers *timers, const char *path) {
    int fd = host_timers_open(timers, *path ? path : "/", O_RDONLY | O_DIRECTORY);
    if (fd != -ENOENT || !*path)
        return fd;

    _cleanup_free_ char *above = xstrndup(path, (size_t)(strrchr(path, '/') - path));
    _cleanup_close_ int parent = open_host_directory(timers, above);
    if (parent < 0)
        return parent;
    if (mkdirat(parent, path_filename(path), 0755) < 0)
        return -errno;
    return host_timers_open(timers, path, O_RDONLY | O_DIRECTORY);
}

int audit_apply_fix(const Auditor *auditor, const Audit *audit) {
    _cleanup_free_ char *path = text_join(auditor->timers.configuration, "/", audit->name, ".d", NULL);

    _cleanup_close_ int directory = open_host_directory(&auditor->timers, path);
    if (directory < 0)
        return directory;

    if (audit->fix_text) {
        Buffer text = {.data = audit->fix_text, .size = strlen(audit->fix_text)};

        int r = replace_file_at(directory, path_filename(audit->fix_path), &text, 0644, /* durable= */ true);
        if (r < 0)
            return r;
    }
    STRV_FOREACH(old, audit->old_fixes)
        if (!streq_ptr(*old, audit->fix_path) && unlinkat(directory, path_filename(*old), 0) < 0)
            return -errno;
    return 0;
}
