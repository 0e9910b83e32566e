/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/hints.h"
#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/typing.h"

#define OPTION_LENGTH_MAX 40
#define HALF_YEAR (182 * SEC_PER_DAY)

typedef struct Assignment {
    const Line *line; /* NULL if there is none */
    const char *name, *value;
    size_t name_length;
} Assignment;

static Assignment read_assignment(const Line *line) {
    const char *name = skip_separators(line->text);
    size_t length = strspn(name, NAME_CHARACTERS);
    const char *equals = skip_separators(name + length);

    if (length == 0 || *equals != '=')
        return (Assignment){};
    return (Assignment){line, name, skip_separators(equals + 1), length};
}

/* Only of names that a shell would know here, since a password may hold a "$" too. */
static size_t reference_length(const char *dollar, const Map *assigned) {
    const char *start = dollar + 1 + (dollar[1] == '{');
    size_t length = strspn(start, NAME_CHARACTERS);
    _cleanup_free_ char *name = xstrndup(start, length);

    if (!map_get(assigned, name) && !word_in(name, "PATH HOME USER LOGNAME SHELL PWD UID HOSTNAME"))
        return 0;
    return (size_t)(start - dollar) + length + (dollar[1] == '{' && start[length] == '}');
}

static void hint_unexpanded(Advice *advice, const Lines *lines, const Assignment *assignment, const Map *assigned) {
    const char *value = assignment->value + strspn(assignment->value, "\"'");
    const char *last_backquote = strrchr(value, '`') ?: value, *last_bracket = strrchr(value, ')') ?: value;

    for (const char *p = value; *(p += strcspn(p, "$`~")); p++) {
        size_t length = 0;

        if (*p == '~')
            length = p[1] == '/' && (p == value || p[-1] == ':');
        else if (*p == '`' || p[1] == '(')
            length = p[1 + (*p == '$')] >= 'a' && p < (*p == '`' ? last_backquote : last_bracket) ? strlen(p) : 0;
        else
            length = reference_length(p, assigned);
        if (length == 0)
            continue;

        advice_hint(advice, HINT_UNEXPANDED_VARIABLE, place_in_line(lines, assignment->line, p, length),
                    "Write the value out in full, or set the variable in the command, where the shell expands it.",
                    "a crontab expands nothing, so %.*s holds the text %.*s", (int)MIN(assignment->name_length, 40),
                    assignment->name, (int)MIN(length, 40), p);
        return;
    }
}

/* A crontab may use such a name for its own ends, so the value is no error. But CRON_ suggests that the option is
 * meant. */
static void hint_plain_variable(Advice *advice, const Lines *lines, const Assignment *assignment) {
    if (!startswith(assignment->name, "CRON_"))
        return;

    ParseContext context = {.source = lines->crontab->source, .user = "root", .host_zone = zone_utc()};
    _cleanup_(crontab_freep) Crontab *alone = crontab_parse(assignment->name, strlen(assignment->name), &context);
    const char *variable = alone->variables ? alone->variables[0] : NULL;
    const Option *option = variable ? option_find(variable) : NULL;

    if (option && option->common_word && option_apply(option, variable, &(JobOptions){}) < 0)
        advice_hint(advice, HINT_PLAIN_VARIABLE,
                    place_in_line(lines, assignment->line, assignment->value, strlen(assignment->value)), option->fix,
                    "%s does not take this value, and so is only a variable here", option->name);
}

/* Whether the job's starts would move if the zone were its CRON_TZ. */
static bool would_move(const Job *job, const Zone *zone, time_t now) {
    if (!schedule_has_calendar(&job->schedule) || job->options.zone || calendar_is_hourly(&job->schedule.calendar))
        return false;
    return zone_offset(zone, now) != zone_offset(job->zone, now) ||
           zone_offset(zone, now + HALF_YEAR) != zone_offset(job->zone, now + HALF_YEAR);
}

static bool is_zone_variable(const Assignment *assignment) {
    return startswith(assignment->name, "TZ=") || startswith(assignment->name, "TZ ");
}

static const Zone *zone_of_value(const char *value) {
    const char *start = value + strspn(value, "\"':");
    _cleanup_free_ char *name = xstrndup(start, strcspn(start, BLANKS "\"'"));
    const Zone *zone;

    return zone_get(name, &zone) >= 0 ? zone : NULL;
}

static bool is_near(const char *name, const char *known) {
    /* Two letters turn one short name into another. */
    return typing_distance(name, known) <= (strlen(known) >= strlen("CRON_TIMEOUT") ? 2 : 1);
}

/* The name that has a meaning and is nearly this one, or NULL. */
static const char *name_meant(const char *name) {
    const char *meant = NULL;
    const Option *option;

    if (strlen(name) > OPTION_LENGTH_MAX)
        return NULL;
    STRV_FOREACH(known, WORDS("MAILTO", "MAILFROM"))
        meant = is_near(name, *known) ? *known : meant;
    for (size_t i = 0; (option = option_at(i)); i++) {
        if (streq(name, option->name))
            return NULL;
        /* A near miss of BATCH or DELAY is just another word. */
        if (strlen(option->name) >= strlen("CRON_TZ") && is_near(name, option->name))
            meant = option->name;
    }
    return streq_ptr(name, meant) ? NULL : meant;
}

static void hint_misspelt(Advice *advice, const Lines *lines, const Assignment *assignment, const char *name) {
    const char *meant = name_meant(name);
    if (!meant)
        return;

    /* Then it is the crontab's own. */
    _cleanup_free_ char *plain = text_join("$", name, NULL), *braced = text_join("${", name, NULL);
    if (strstr(lines->crontab->text, plain) || strstr(lines->crontab->text, braced))
        return;

    _cleanup_free_ char *fix = xasprintf("Did you mean %s?", meant);
    advice_hint(advice, HINT_MISSPELT_OPTION,
                place_in_line(lines, assignment->line, assignment->name, assignment->name_length), fix,
                "%s is only a variable for the commands, and changes nothing else", name);
}

static const Job *first_job_that_mails(const Crontab *crontab) {
    FOREACH_ARRAY(job, crontab->jobs, crontab->n_jobs) {
        const char *to = env_get(job->variables, "MAILTO");
        /* Fedora ships these so. */
        bool stock = streq_ptr(to, "root") && word_in(crontab->source.path, ANACRONTAB " /etc/cron.d/0hourly");

        if (!isempty(to) && !stock && !env_get(job->variables, "SENDMAIL"))
            return job;
    }
    return NULL;
}

void hints_on_mailer(Advice *advice, const Survey *survey, const Lines *lines, Origin origin) {
    const Job *job = first_job_that_mails(lines->crontab);

    if (!job || !survey_knows_programs(survey, origin) || survey_finds(survey, "/usr/sbin/sendmail"))
        return;

    for (size_t i = MIN(job->line, lines->n); i-- > 0;) {
        Assignment assignment = read_assignment(&lines->items[i]);

        if (!assignment.line || assignment.name_length != strlen("MAILTO") || !startswith(assignment.name, "MAILTO"))
            continue;
        advice_hint(advice, HINT_NO_MAILER,
                    place_in_line(lines, assignment.line, assignment.name, assignment.name_length),
                    "Install a mailer, such as dma or Postfix. The output is in the journal in any case.",
                    "this host has no /usr/sbin/sendmail, so no mail is sent");
        return;
    }
}

void hints_on_variables(Advice *advice, const Lines *lines, time_t now) {
    const Crontab *crontab = lines->crontab;
    _cleanup_(map_done) Map assigned = {};
    Assignment zone_assignment = {};
    const Zone *zone = NULL;
    size_t n_jobs = 0;

    FOREACH_ARRAY(line, lines->items, lines->n) {
        if (n_jobs < crontab->n_jobs && crontab->jobs[n_jobs].line == (size_t)(line - lines->items) + 1) {
            const Job *job = &crontab->jobs[n_jobs++];

            if (!zone || !would_move(job, zone, now))
                continue;

            _cleanup_free_ char *fix = xasprintf("To schedule in that zone, add CRON_TZ=%s.", zone_name(zone));
            advice_hint(advice, HINT_TZ_VARIABLE,
                        place_in_line(lines, zone_assignment.line, zone_assignment.name, zone_assignment.name_length),
                        fix, "TZ reaches only the commands; their schedules stay in %s", zone_name(job->zone));
            zone = NULL;
            continue;
        }

        Assignment assignment = read_assignment(line);
        if (!assignment.line)
            continue;

        _cleanup_free_ char *name = xstrndup(assignment.name, assignment.name_length);
        *map_slot(&assigned, name) = line;
        hint_misspelt(advice, lines, &assignment, name);
        hint_plain_variable(advice, lines, &assignment);
        if (is_zone_variable(&assignment)) {
            zone_assignment = assignment;
            zone = zone_of_value(assignment.value);
        }
        if (startswith(assignment.value, "\u201c") || startswith(assignment.value, "\u2018"))
            advice_hint(advice, HINT_PASTED_TEXT, place_in_line(lines, line, assignment.value, strlen("\u201c")),
                        "Put plain quotes in their place.", "curly quotes stay in the value of %.40s", name);
        /* cronie expands the mail addresses, and bash its start-up file. */
        if (!word_in(name, crontab->source.dialect == DIALECT_CRONIE ? "BASH_ENV MAILTO MAILFROM" : "BASH_ENV"))
            hint_unexpanded(advice, lines, &assignment, &assigned);
    }
}
