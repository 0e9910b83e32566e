/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <string.h>

#include "base/alloc.h"
#include "base/digest.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/fleet.h"
#include "crontab/limits.h"
#include "crontab/parser.h"

void parser_done(Parser *parser) {
    free(parser->variables);
    free(parser->settings.items);
    map_done(&parser->identifiers);
}

char *parser_copy(Parser *parser, const char *from, const char *to) {
    return crontab_own(parser->crontab, xstrndup(from, (size_t)(to - from)));
}

void parser_reject(Parser *parser, Field field, const char *at, size_t length, const char *fix, const char *format,
                   ...) {
    va_list arguments;

    va_start(arguments, format);
    _cleanup_free_ char *cause = xvasprintf(format, arguments);
    va_end(arguments);

    crontab_add_diagnostic(parser->crontab, (Diagnostic){
                                                .line = parser->line,
                                                .text = parser->text,
                                                .offset = (size_t)(at - parser->text),
                                                .length = length,
                                                .field = field,
                                                .cause = cause,
                                                .fix = fix,
                                            });
}

static bool within_limit(Parser *parser, size_t amount, size_t limit, const char *what, const char *fix) {
    if (amount <= limit)
        return true;

    parser_reject(parser, FIELD_NONE, parser->text, 1, fix, "more than %zu %s; the file is not read from here on",
                  limit, what);
    parser->full = true;
    return false;
}

bool parser_is_plain_users(const Parser *parser) {
    return parser->crontab->source.format == FORMAT_USER && !streq(parser->user, "root");
}

bool parser_admit_line(Parser *parser) {
    return !parser_is_plain_users(parser) ||
           within_limit(parser, ++parser->n_lines, USER_LINES_MAX, "lines", "Remove those that are not needed.");
}

static void apply_option(Parser *parser, const char *assignment, const char *value_at) {
    const Option *option = option_find(assignment);

    if (!option || option_apply(option, assignment, &parser->options) >= 0 || option->common_word || !value_at)
        return;

    const char *value = strchr(assignment, '=') + 1;
    const char *fix =
        strstr(value, " #") ? "Put the comment on a line of its own: here it is part of the value." : option->fix;
    if (streq(option->name, "CRON_TZ"))
        parser_reject(parser, FIELD_VARIABLE, value_at, strlen(value_at), fix,
                      "unknown time zone \"%.64s\"; the jobs under it are not scheduled", value);
    else
        parser_reject(parser, FIELD_VARIABLE, value_at, strlen(value_at), fix, "%s does not take this value%s",
                      option->name, streq(option->name, FLEET_VARIABLE) ? "; the jobs under it are not scheduled" : "");
}

/* systemd-cron's mail settings take "inherit" for what /etc/crontab says. */
static const char *resolve_inherit(Parser *parser, const char *assignment) {
    char *const *inherited = parser->context->inherited;

    if (!inherited || !word_in(assignment, "CRON_MAIL_SUCCESS=inherit CRON_MAIL_FORMAT=inherit"))
        return assignment;
    return crontab_own(parser->crontab, xstrdup(inherited[env_find(inherited, assignment)] ?: assignment));
}

void parser_add_variable(Parser *parser, const char *assignment, const char *value_at) {
    static const char fix[] = "Move settings into a file that the jobs read.";

    assignment = resolve_inherit(parser, assignment);
    size_t i = env_find(parser->variables, assignment);
    bool known = i < parser->n_variables;
    size_t size = parser->variables_size + strlen(assignment) - (known ? strlen(parser->variables[i]) : 0);

    if (!within_limit(parser, i + 1, CRONTAB_VARIABLES_MAX, "variables", fix) ||
        !within_limit(parser, size, CRONTAB_ENVIRONMENT_MAX, "bytes of variables", fix))
        return;

    if (!known) {
        parser->variables = grow(parser->variables, i + 2, sizeof(char *));
        parser->variables[++parser->n_variables] = NULL;
    }
    parser->variables[i] = (char *)assignment;
    parser->variables_size = size;
    parser->snapshot = NULL;
    apply_option(parser, assignment, value_at);
}

static char **copy_list(Parser *parser, char *const *list, size_t n) {
    return memcpy(crontab_own(parser->crontab, xcalloc(n + 1, sizeof(char *))), list, n * sizeof(char *));
}

char *const *parser_variables(Parser *parser) {
    if (!parser->snapshot && parser->n_variables > 0)
        parser->snapshot = copy_list(parser, parser->variables, parser->n_variables);
    return parser->snapshot;
}

bool parser_resolve_job(Parser *parser, Job *job) {
    SyntaxError error;

    job->source = parser->crontab->source;
    job->line = parser->line;
    job->text = parser->text;
    job->options = parser->options;
    job->quirks |= parser->line_quirks;
    if (job->options.random_delay > 0 || strchr(job->schedule_text, '~'))
        job->seed = digest_strings(parser->context->machine_id ?: "", job->source.path, job->user,
                                   job->label ?: job->command, NULL);

    if (job_resolve(job, parser->context->host_zone, &error) >= 0)
        return true;

    crontab_add_diagnostic(parser->crontab, (Diagnostic){
                                                .line = parser->line,
                                                .text = parser->text,
                                                .offset = job->schedule_offset + error.offset,
                                                .length = error.length,
                                                .field = error.field,
                                                .never_fires = error.never_fires,
                                                .cause = error.cause,
                                                .fix = error.fix,
                                            });
    return false;
}

/* Counts the job into each minute of the day in which it may fire, and returns the fullest of them. */
static unsigned count_firings(Parser *parser, const Schedule *schedule) {
    unsigned everywhere = schedule->period > 0 ? (unsigned)((SEC_PER_MINUTE - 1) / schedule->period + 1) : 0, peak = 0;

    for (unsigned minute = 0; minute < MINUTES_PER_DAY; minute++)
        if (everywhere > 0 || (schedule->calendar.minutes[minute / 60] & BIT(minute % 60))) {
            parser->firings[minute] += MAX(everywhere, 1);
            peak = MAX(peak, parser->firings[minute]);
        }
    return peak;
}

void parser_add_job(Parser *parser, const Job *job) {
    Crontab *crontab = parser->crontab;
    bool plain_user = parser_is_plain_users(parser);
    const char *fix, *objection = job->options.fleet ? fleet_objection(job, &fix) : NULL;

    if (job->options.zone_unknown || job->options.fleet_bad || parser->settings.refused)
        return;
    if (objection) {
        parser_reject(parser, FIELD_NONE, parser->text + job->schedule_offset, strlen(job->schedule_text), fix,
                      "%s; it is not scheduled", objection);
        return;
    }

    parser->stored_size += parser->variables_size;
    if (!within_limit(parser, crontab->n_jobs + 1, plain_user ? USER_JOBS_MAX : CRONTAB_JOBS_MAX, "jobs",
                      "Let one job do the work of several.") ||
        !within_limit(parser, parser->stored_size, CRONTAB_ENVIRONMENT_TOTAL_MAX, "bytes of variables over all jobs",
                      "Move settings into a file that the jobs read.") ||
        (plain_user && !within_limit(parser, count_firings(parser, &job->schedule), USER_FIRINGS_PER_MINUTE_MAX,
                                     "starts in one minute", "Spread the jobs over more minutes.")))
        return;

    ARRAY_APPEND(crontab->jobs, crontab->n_jobs, *job);
    crontab->jobs[crontab->n_jobs - 1].variables = parser_variables(parser);
    if (parser->settings.n > 0)
        crontab->jobs[crontab->n_jobs - 1].settings = copy_list(parser, parser->settings.items, parser->settings.n);
}
