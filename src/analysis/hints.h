/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The rules behind the hints. Each errs towards silence. None runs anything. */

#include "analysis/lines.h"
#include "analysis/simple-command.h"
#include "base/users.h"
#include "crontab/host.h"

/* From the text alone. */
void hints_on_fields(Advice *advice, const Job *job);
void hints_on_clock_changes(Advice *advice, const Job *job, time_t now);
void hints_on_percent(Advice *advice, const Job *job, const ShellLine *line);
void hints_on_bash_syntax(Advice *advice, const Job *job, const ShellLine *line);
void hints_on_pasted_text(Advice *advice, const Job *job, const ShellLine *line);
void hints_on_bsd_flags(Advice *advice, const Job *job);
void hints_on_user_bus(Advice *advice, const Job *job, const ShellLine *line);
void hints_on_variables(Advice *advice, const Lines *lines, time_t now);

/* What the other rules have learnt of the host. Start with `host` alone. */
typedef struct Survey {
    const Host *host;
    Users users;
    Map timers;
    char **timer_names, **script_texts;
    bool timers_read;
} Survey;

void survey_done(Survey *survey);

/* How sure it is that the crontab will run on this host. A file from elsewhere may have its own users and programs. */
typedef enum Origin {
    ORIGIN_FOREIGN,
    ORIGIN_LOCAL,
    ORIGIN_LOADED,
} Origin;

/* Whether a program that is missing here will be missing for the job. */
bool survey_knows_programs(const Survey *survey, Origin origin);
bool survey_finds(const Survey *survey, const char *program);

void hints_on_user(Advice *advice, Survey *survey, const Job *job, Origin origin);
void hints_on_programs(Advice *advice, const Survey *survey, const Job *job, const ShellLine *line, Origin origin);
void hints_on_native_timers(Advice *advice, Survey *survey, const Job *job, const ShellLine *line);
void hints_on_mailer(Advice *advice, const Survey *survey, const Lines *lines, Origin origin);
/* The scripts in /etc/cron.daily and the like. The hints' paths and lines belong to `survey`. */
void hints_on_scripts(Advice *advice, Survey *survey);
/* For a file that was named, which is read whatever its name and mode. */
void hints_on_file(Advice *advice, const Survey *survey, const Source *source, const char *file);
