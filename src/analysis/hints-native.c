/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Jobs that an enabled timer does already. This reads unit files, so it needs no running systemd. */

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "analysis/hints.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/trust.h"
#include "systemd/export.h"

#define UNIT_SIZE_MAX (1U << 20)

static const char *const unit_directories[] = {"/etc/systemd/system", "/usr/local/lib/systemd/system",
                                               "/usr/lib/systemd/system", "/lib/systemd/system"};

/* What a simple command does, as text that is equal for equal work. NULL if it cannot stand for a job's work. */
static char *work_key(const Simple *simple) {
    const char *program = path_filename(simple->program->word);
    Buffer key = {};

    if (word_in(program, "true false sleep cd test [ echo sync date"))
        return NULL;

    /* Their options change how they work, not what on. */
    bool housekeeping = word_in(program, "certbot logrotate mandb updatedb fstrim e2scrub_all");
    buffer_puts(&key, program);
    FOREACH_ARRAY(token, simple->program + 1, simple->n_tokens - 1)
        if (token->type == TOKEN_WORD && !streq(token->word, "$@") && !streq(program, "fstrim") &&
            !(housekeeping && *token->word == '-'))
            buffer_printf(&key, " %s", token->word);
    return buffer_take(&key);
}

/* Empty for a unit that is masked or missing. */
static char *read_unit(const char *root, const char *name) {
    Buffer text = {};

    FOREACH_ARRAY(directory, unit_directories, ELEMENTSOF(unit_directories)) {
        _cleanup_free_ char *path = xasprintf("%s/%s", *directory, name), *full = path_below(root, path);
        struct stat st;

        if (lstat(full, &st) >= 0) {
            (void)read_file_at(AT_FDCWD, full, UNIT_SIZE_MAX, &text);
            break;
        }
    }
    return buffer_take(&text);
}

static void read_timer(Survey *survey, const char *name) {
    _cleanup_free_ char *timer = read_unit(survey->host->root, name);
    const char *suffix = endswith(name, ".timer"), *unit = strstr(timer, "\nUnit=");

    if (!suffix || !*timer)
        return;

    char *kept = xstrdup(name);
    strv_consume(&survey->timer_names, kept);
    *map_slot(&survey->timers, name) = kept;

    unit = unit ? unit + strlen("\nUnit=") : NULL;
    _cleanup_free_ char *service_name =
        unit ? xstrndup(unit, strcspn(unit, "/\n")) : xasprintf("%.*s.service", (int)(suffix - name), name);
    _cleanup_free_ char *service = read_unit(survey->host->root, service_name);

    for (char *rest = service, *setting; (setting = strsep(&rest, "\n"));) {
        const char *command = startswith(setting, "ExecStart=");
        if (!command)
            continue;

        _cleanup_(shell_line_done) ShellLine line = shell_split(command + strspn(command, "-+!:"));
        Simple simple = {};
        _cleanup_free_ char *key = simple_next(&line, &simple) ? work_key(&simple) : NULL;
        if (key)
            *map_slot(&survey->timers, key) = kept;
        /* For a script in /etc/cron.daily that is this program, or a link to it. */
        if (key && simple.n_tokens == 1)
            *map_slot(&survey->timers, simple.program->word) = kept;
    }
}

static void read_timers(Survey *survey) {
    survey->timers_read = true;
    FOREACH_ARRAY(directory, unit_directories, ELEMENTSOF(unit_directories)) {
        _cleanup_free_ char *path = xasprintf("%s/timers.target.wants", *directory);
        _cleanup_free_ char *full = path_below(survey->host->root, path);
        _cleanup_(strv_freep) char **names = NULL;

        (void)list_directory(full, &names);
        STRV_FOREACH(name, names)
            if (!map_get(&survey->timers, *name))
                read_timer(survey, *name);
    }
}

static const char *timer_for_line(const Survey *survey, const ShellLine *line) {
    const char *timer = NULL;

    for (Simple simple = {}; !timer && simple_next(line, &simple);) {
        _cleanup_free_ char *key = work_key(&simple);

        timer = key ? map_get(&survey->timers, key) : NULL;
    }
    return timer;
}

static void hint_timer(Advice *advice, Diagnostic place, const char *what, const char *timer) {
    _cleanup_free_ char *fix = xasprintf("Remove the %s, or run: systemctl disable --now %s", what, timer);

    advice_hint(advice, HINT_NATIVE_TIMER, place, fix, "%s is enabled and does this already", timer);
}

void hints_on_native_timers(Advice *advice, Survey *survey, const Job *job, const ShellLine *line) {
    if (!survey->timers_read)
        read_timers(survey);
    if (!survey->timer_names)
        return;

    _cleanup_free_ char *exported = xasprintf("%s.timer", export_name(job));
    const char *timer = map_get(&survey->timers, exported);

    /* Such a line stands back under systemd by itself. */
    if (strstr(job->command, "/run/systemd/system"))
        return;

    timer = timer ?: timer_for_line(survey, line);
    if (timer)
        hint_timer(advice, place_in_command(job, 0, strlen(job->command)), "line", timer);
}

static const char *keep_text(Survey *survey, const char *text) {
    char *copy = xstrdup(text);

    strv_consume(&survey->script_texts, copy);
    return copy;
}

static void check_script(Advice *advice, Survey *survey, const char *path) {
    _cleanup_free_ char *full = path_below(survey->host->root, path);
    _cleanup_(buffer_done) Buffer text = {};
    Diagnostic place = {.field = FIELD_NONE};
    char target[PATH_MAX] = "";
    struct stat st;

    (void)!readlink(full, target, sizeof target - 1);
    _cleanup_free_ char *file = path_below(survey->host->root, *target == '/' ? target : path);
    if (stat(file, &st) < 0 || !S_ISREG(st.st_mode) || !(st.st_mode & S_IXUSR))
        return;

    /* A script that asks about systemd stands back by itself. */
    (void)read_file_at(AT_FDCWD, file, UNIT_SIZE_MAX, &text);
    STRV_FOREACH(sign, WORDS("/run/systemd/system", "systemctl", "crontimer: ignore-file native-timer"))
        if (text.data && strstr(text.data, *sign))
            return;

    const char *timer = map_get(&survey->timers, path) ?: map_get(&survey->timers, target);
    unsigned number = 0;
    for (char *rest = text.data, *line; !timer && (line = strsep(&rest, "\n"));) {
        _cleanup_(shell_line_done) ShellLine words = shell_split(line);

        number++;
        timer = timer_for_line(survey, &words);
        if (timer)
            place = (Diagnostic){
                .line = number, .text = keep_text(survey, line), .length = strlen(line), .field = FIELD_COMMAND};
    }
    if (!timer)
        return;
    place.path = keep_text(survey, path);
    hint_timer(advice, place, "script", timer);
}

void hints_on_scripts(Advice *advice, Survey *survey) {
    if (!survey->timers_read)
        read_timers(survey);
    if (!survey->timer_names)
        return;

    STRV_FOREACH(period, WORDS("hourly", "daily", "weekly", "monthly", "yearly")) {
        _cleanup_free_ char *directory = xasprintf("/etc/cron.%s", *period);
        _cleanup_free_ char *full = path_below(survey->host->root, directory);
        _cleanup_(strv_freep) char **names = NULL;

        (void)list_directory(full, &names);
        STRV_FOREACH(name, names) {
            _cleanup_free_ char *path = xasprintf("%s/%s", directory, *name);

            /* run-parts passes over the same names as that family's cron does. */
            if (!trust_name(*name, FORMAT_SYSTEM, survey->host->dialect).cause)
                check_script(advice, survey, path);
        }
    }
}
