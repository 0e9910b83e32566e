/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/hints.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/trust.h"

/* Words that start many commands, and that nobody has as a user name. */
static const char common_programs[] =
    "cd test if for . source export echo sh bash php perl python python2 python3 ruby "
    "java env nice ionice flock timeout sudo su find rm cp mv tar curl wget rsync "
    "sleep systemctl service run-parts certbot command";

void survey_done(Survey *survey) {
    users_done(&survey->users);
    map_done(&survey->timers);
    strv_free(survey->timer_names);
    strv_free(survey->script_texts);
}

static void hint_stray_user(Advice *advice, const Job *job) {
    _cleanup_free_ char *word = xstrndup(job->command, (size_t)(skip_word(job->command) - job->command));
    const char *rest = skip_separators(skip_word(job->command));

    /* Other users share their names with programs too often. */
    if (*rest && *rest != '-' && (word_in(word, "root www-data nobody") || (streq(word, job->user) && *rest == '/')))
        advice_hint(advice, HINT_STRAY_USER, place_in_command(job, 0, strlen(word)),
                    "Remove the name, or move the line to a file in " SYSTEM_CRONTAB_DIR ".",
                    "a user's crontab has no user column, so \"%.40s\" is run as a command", word);
}

void hints_on_user(Advice *advice, Survey *survey, const Job *job, Origin origin) {
    if (job->source.format == FORMAT_USER)
        hint_stray_user(advice, job);
    if (job->source.format != FORMAT_SYSTEM)
        return;

    bool like_command = word_in(job->user, common_programs) || strchr("-<>|&", *job->command);
    if (origin == ORIGIN_FOREIGN && !like_command)
        return;

    UserStatus user = users_status(&survey->users, survey->host->root, job->user);
    if (user == USER_EXISTS || (user == USER_UNKNOWABLE && !like_command))
        return;

    const char *at = skip_separators(job->text + job->schedule_offset + strlen(job->schedule_text));
    Diagnostic place = place_in_job(job, FIELD_USER, (size_t)(at - job->text), strlen(job->user));
    _cleanup_free_ char *cause = like_command
                                     ? xasprintf("\"%.60s\" is read as the user: the user column is missing", job->user)
                                     : xasprintf("there is no user \"%.60s\", so the job cannot run", job->user);
    place.cause = cause;
    place.fix = like_command ? "In a system crontab, put the user between the schedule and the command, as in root."
                             : "Create the user, or put one that exists between the schedule and the command.";
    if (origin == ORIGIN_LOADED && user == USER_MISSING)
        advice_add(advice, place);
    else
        advice_hint(advice, HINT_MISSING_USER, place, place.fix, "%s", cause);
}

void hints_on_file(Advice *advice, const Survey *survey, const Source *source, const char *file) {
    bool installed = startswith(source->path, SYSTEM_CRONTAB_DIR "/") || streq(source->path, SYSTEM_CRONTAB) ||
                     startswith(source->path, dialect_spool_directory(source->dialect));
    _cleanup_free_ char *directory = xstrndup(source->path, (size_t)(path_filename(source->path) - source->path));
    Refusal refusal = {};
    struct stat entry, target;

    if (installed || endswith(directory, "cron.d/"))
        refusal = trust_name(path_filename(source->path), source->format, source->dialect);
    /* Elsewhere, the owner and mode are those of a checkout. */
    if (!refusal.cause && installed && lstat(file, &entry) >= 0 && stat(file, &target) >= 0)
        refusal = trust_file(&entry, &target, source, survey->host->root ? target.st_uid : 0);
    if (refusal.cause)
        advice_hint(advice, HINT_IGNORED_FILE, (Diagnostic){.path = source->path, .field = FIELD_NONE}, refusal.fix,
                    "%s", refusal.cause);
}
