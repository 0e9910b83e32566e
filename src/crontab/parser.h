/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What the crontab and anacrontab grammars share: the state between lines, and the limits. */

#include "base/map.h"
#include "crontab/crontab.h"

/* The settings that wait for their job. */
typedef struct PendingSettings {
    char **items; /* the strings are the crontab's */
    size_t n;
    unsigned line;      /* of the first; 0 if there is none */
    const char *text;   /* that line */
    bool refused;       /* one is bad, so the job is left out */
    bool commented_out; /* a job that was commented out has come after them */
    bool doubled;       /* one starts with "##" */
    bool used;          /* the current line is their job */
} PendingSettings;

typedef struct Parser {
    Crontab *crontab;
    const ParseContext *context;
    const char *user; /* of a user crontab */
    unsigned line;
    const char *text;
    Quirk line_quirks;
    const char *label; /* for the next job */
    PendingSettings settings;

    Map identifiers; /* of an anacrontab's jobs */
    JobOptions options;
    char **variables;
    size_t n_variables, variables_size;
    char *const *snapshot; /* shared by the jobs since the last assignment */

    size_t n_lines, stored_size;
    unsigned firings[MINUTES_PER_DAY];
    bool full; /* a limit was reached, and the rest is not read */
} Parser;

void parser_done(Parser *parser);
char *parser_copy(Parser *parser, const char *from, const char *to);

/* `at` points into the current line. */
_printf_(6, 7) void parser_reject(Parser *parser, Field field, const char *at, size_t length, const char *fix,
                                  const char *format, ...);

bool parser_is_plain_users(const Parser *parser);

/* Counts a line that is a job, a variable or a setting. Reports one too many and returns false. */
bool parser_admit_line(Parser *parser);

/* `assignment` is NAME=value and lives as long as the crontab. */
void parser_add_variable(Parser *parser, const char *assignment, const char *value_at);
char *const *parser_variables(Parser *parser);

/* Fills in what the file decides and works out the schedule. Reports a bad one and returns false. */
bool parser_resolve_job(Parser *parser, Job *job);
void parser_add_job(Parser *parser, const Job *job);
