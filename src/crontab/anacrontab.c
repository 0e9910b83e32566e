/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <limits.h>

#include "base/alloc.h"
#include "base/text.h"
#include "crontab/anacrontab.h"

/* Unlike in a crontab, the value is all that follows "=", with its blanks and quotes. */
static bool parse_assignment(Parser *parser, const char *start) {
    size_t length = strcspn(start, BLANKS "=");
    const char *equals = skip_blanks(start + length), *value = equals + 1;

    if (length == 0 || *equals != '=')
        return false;

    char *assignment = crontab_own(parser->crontab, xasprintf("%.*s=%s", (int)length, start, value));
    /* Around an address, a shell or an option, blanks can only be a slip. */
    if (option_find(assignment) || startswith(assignment, "MAILTO=") || startswith(assignment, "SHELL=")) {
        value = skip_blanks(value);
        *(char *)mempcpy(assignment + length + 1, value, length_without_trailing_blanks(value, strlen(value))) = '\0';
    }
    parser_add_variable(parser, assignment, value);
    return true;
}

void anacrontab_parse_line(Parser *parser, const char *start) {
    if (parse_assignment(parser, start))
        return;

    const char *schedule_end = skip_word(skip_separators(skip_word(start)));
    const char *identifier = skip_separators(schedule_end), *command = skip_separators(skip_word(identifier));
    Job job = {
        .schedule_text = parser_copy(parser, start, schedule_end),
        .schedule_offset = (size_t)(start - parser->text),
        .label = parser_copy(parser, identifier, skip_word(identifier)),
        .user = parser->user,
        .command = command,
        .command_offset = (size_t)(command - parser->text),
    };
    size_t length = strlen(job.label);

    if (!parser_resolve_job(parser, &job))
        return;
    if (!*command)
        parser_reject(parser, FIELD_COMMAND, command, 1, "Write PERIOD DELAY IDENTIFIER COMMAND.",
                      "the identifier or the command is missing");
    else if (strchr(job.label, '/') || in_charset(job.label, ".") || length > NAME_MAX)
        parser_reject(parser, FIELD_COMMAND, identifier, length, "Put a short name without slashes before the command.",
                      "\"%.60s\" cannot be an identifier, which names a file", job.label);
    else if (map_get(&parser->identifiers, job.label))
        parser_reject(parser, FIELD_COMMAND, identifier, length, "Give each job an identifier of its own.",
                      "an earlier line has the identifier \"%.60s\"", job.label);
    else {
        *map_slot(&parser->identifiers, job.label) = parser;
        parser_add_job(parser, &job);
    }
}
