/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/command.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/text.h"
#include "crontab/shell.h"

const char *command_split(const char *written, Dialect dialect, char *out) {
    const char *p = written;

    for (; *p && *p != '%'; p++) {
        if (*p == '\\' && p[1]) {
            p++;
            if (*p != '%' && !(*p == '\\' && dialect == DIALECT_DEBIAN))
                *out++ = '\\';
        }
        *out++ = *p;
    }
    *out++ = '\0';
    if (!*p || !p[1])
        return NULL;

    /* Here a backslash escapes only "%", and does not count as the start of a line that needs its end. */
    const char *input = out;
    bool line_open = false;
    for (p++; *p; p++) {
        bool escaped = startswith(p, "\\%");

        p += escaped;
        *out = (char)(*p == '%' && !escaped ? '\n' : *p);
        line_open = *out == '\\' ? line_open : *out != '\n';
        out++;
    }
    if (line_open)
        *out++ = '\n';
    *out = '\0';
    return input;
}

static bool is_test(const ShellLine *line, size_t first, size_t end) {
    if (first < end && streq(line->tokens[first].word, "!"))
        first++;
    if (first + 1 >= end)
        return false;

    const char *program = path_filename(line->tokens[first].word);
    if (streq(program, "[["))
        return streq(line->tokens[end - 1].word, "]]"); /* else the "&&" is inside it */
    if (streq(program, "command"))
        return streq(line->tokens[first + 1].word, "-v");
    return word_in(program, "test [ which type");
}

/* Whether nothing from `first` on would run after a false test. */
static bool depends_on_test(const char *command, const ShellLine *line, size_t first) {
    size_t depth = 0;
    bool at_command = true;

    for (size_t i = first; i < line->n_tokens; i++) {
        const Token *token = &line->tokens[i];
        const char *keyword = at_command && token->end - token->start == strlen(token->word) ? token->word : "";
        bool braced = token->type == TOKEN_OPEN || token->type == TOKEN_CLOSE;

        /* A pattern's ")" would upset the count, and so would a brace that is only an argument. */
        if (streq(keyword, "case") || (braced && !at_command && strchr("{}", command[token->start])))
            return false;

        depth += token->type == TOKEN_OPEN || word_in(keyword, "if for while until");
        if ((token->type == TOKEN_CLOSE || word_in(keyword, "fi done")) && depth-- == 0)
            return false;
        if (depth == 0 && (token->type == TOKEN_OR || token->type == TOKEN_SEQUENCE))
            return token->type == TOKEN_SEQUENCE && i + 1 == line->n_tokens;

        at_command = token->type == TOKEN_WORD ? word_in(keyword, "if then elif else while until do ! fi done")
                                               : token->type != TOKEN_REDIRECTION;
    }
    return depth == 0 && first < line->n_tokens;
}

size_t command_guard_length(const char *command) {
    if (!strstr(command, "&&"))
        return 0;

    _cleanup_(shell_line_done) ShellLine line = shell_split(command);
    size_t rest = 0;

    for (size_t end; (end = shell_command_end(&line, rest)) < line.n_tokens && line.tokens[end].type == TOKEN_AND &&
                     is_test(&line, rest, end);)
        rest = end + 1;

    if (rest == 0 || !depends_on_test(command, &line, rest) || command[line.tokens[line.n_tokens - 1].start] == '&')
        return 0;
    return line.tokens[rest - 1].start;
}

char *command_for_shell(const char *command, const char *shell) {
    size_t guard = word_in(path_filename(shell), "sh ash bash dash ksh mksh zsh") ? command_guard_length(command) : 0;

    if (guard == 0)
        return xstrdup(command);
    /* Status 2 is a malformed test, and stays a failure. */
    return xasprintf("%.*s|| { [ $? = 2 ] && exit 2; kill -%i $$; exit 0; };%s", (int)guard, command,
                     COMMAND_IDLE_SIGNAL, command + guard + strlen("&&"));
}
