/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/hints.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"

/* Programs that people feed through "%" on purpose. */
static const char readers[] =
    "mail mailx Mail mutt sendmail msmtp cat tee wall write logger mysql mariadb psql sqlite3 "
    "sh bash ftp sftp lftp nc bc at batch ed read";

/* A copy of the command in which what the shell takes literally is blanked out, and of double-quoted text all but
 * its expansions. */
typedef struct Bare {
    char *outside_single, *outside_all;
    bool unfinished; /* a quote or bracket is still open at its end */
} Bare;

static void bare_done(Bare *bare) {
    free(bare->outside_single);
    free(bare->outside_all);
}

static Bare strip_quoted(const char *command, const ShellLine *line) {
    size_t length = line->n_tokens > 0 ? line->tokens[line->n_tokens - 1].end : 0, depth = 0;
    Bare bare = {.outside_single = xstrndup(command, length), .outside_all = xstrndup(command, length)};
    bool backquoted = false;
    char quote = '\0';

    for (size_t i = 0; i < length; i++) {
        char c = command[i];

        if (c == quote)
            quote = '\0';
        else if (quote == '\'')
            bare.outside_single[i] = bare.outside_all[i] = '_';
        else if (c == '\\' && i + 1 < length) {
            i++;
            bare.outside_single[i] = bare.outside_all[i] = '_';
        } else if (quote)
            bare.outside_all[i] = '_';
        else if (c == '\'' || c == '"')
            quote = c;
        else if (c == '`')
            backquoted = !backquoted;
        else if (c == '(' || c == '{')
            depth++;
        else if ((c == ')' || c == '}') && depth > 0)
            depth--;
    }
    bare.unfinished = quote || backquoted || depth > 0;
    return bare;
}

static bool feeds_a_reader(const ShellLine *line) {
    for (Simple simple = {}; simple_next(line, &simple);) {
        const char *name = path_filename(simple.program->word);

        /* A shell with a script is no sign of it. */
        if (word_in(name, readers) && !(simple.n_tokens > 1 && word_in(name, "sh bash")))
            return true;
    }
    return false;
}

void hints_on_percent(Advice *advice, const Job *job, const ShellLine *line) {
    size_t length = strlen(job->command);
    Diagnostic place = place_in_command(job, length, 0);
    const char *percent = job->text + place.offset;

    if (*percent != '%' || line->n_tokens == 0 || *skip_blanks(job->command + line->tokens[line->n_tokens - 1].end))
        return; /* none, or in a comment */

    _cleanup_(bare_done) Bare bare = strip_quoted(job->command, line);
    bool apart = strchr(BLANKS, percent[-1]), in_format = *line->tokens[line->n_tokens - 1].word == '+';
    bool in_sentence = percent[1] == ' ' && *skip_blanks(percent + 1);
    if (!bare.unfinished && !in_format && (feeds_a_reader(line) || (apart && !in_sentence)))
        return;

    place.length = 1;
    advice_hint(advice, HINT_BARE_PERCENT, place, "Write \\% for each percent sign, also inside quotes.",
                "the command ends at this %%%s%s", job->input ? ", and the rest becomes its input" : "",
                bare.unfinished ? "; the shell will find a quote or bracket left open" : "");
}

typedef struct Bashism {
    size_t offset, length;
    const char *instead;
} Bashism;

static Bashism find_in_words(const char *command, const ShellLine *line) {
    for (Simple simple = {}; simple_next(line, &simple);) {
        const Token *program = simple.program;
        Bashism found = {program->start, program->end - program->start, NULL};

        if (word_in(program->word, "[[ source pushd popd shopt declare let disown function mapfile")) {
            found.instead = streq(program->word, "[[") ? "[ ... ]" : streq(program->word, "source") ? ". FILE" : NULL;
            return found;
        }
        if (word_in(program->word, "[ test"))
            FOREACH_ARRAY(token, program, simple.n_tokens)
                if (streq(token->word, "==") && command[token->start] == '=')
                    return (Bashism){token->start, 2, "="};
    }
    return (Bashism){};
}

static size_t brace_list_length(const char *p) {
    size_t n = 1 + strcspn(p + 1, BLANKS "{}");

    return p[n] == '}' && (memchr(p, ',', n) || memmem(p, n, "..", 2)) ? n + 1 : 0;
}

static Bashism find_in_operators(const char *text) {
    static const char *const operators[][2] = {
        {"&>>", ">>FILE 2>&1"}, {"&>", ">FILE 2>&1"}, {"|&", "2>&1 |"}, {"<<<", "a pipe from echo"},
        {"<(", NULL},           {">(", NULL},         {"$'", "printf"},
    };

    for (const char *p = text; *(p += strcspn(p, "&|<>${")); p++) {
        size_t offset = (size_t)(p - text);

        FOREACH_ARRAY(operator, operators, ELEMENTSOF(operators))
            if (startswith(p, (*operator)[0]))
                return (Bashism){offset, strlen((*operator)[0]), (*operator)[1]};
        if (startswith(p, ">&") && *skip_blanks(p + 2) == '/')
            return (Bashism){offset, 2, ">FILE 2>&1"};
        /* An argument such as {a,b} on its own may be meant for the program. */
        if (*p == '{' && offset > 0 && strchr("/.", p[-1]) && brace_list_length(p) > 0)
            return (Bashism){offset, brace_list_length(p), "each name in full"};
        if (*p == '{' && strspn(p + 1, DIGITS) > 0 && startswith(p + 1 + strspn(p + 1, DIGITS), ".."))
            return (Bashism){offset, brace_list_length(p), "$(seq ...)"};
    }
    return (Bashism){};
}

static Bashism find_in_expansions(const Job *job, const char *text) {
    for (const char *p = text; (p = strchr(p, '$')); p++) {
        const char *name = p + 1 + (p[1] == '{');

        if (startswith(p, "$(("))
            name = skip_blanks(p + 3);

        const char *end = name + strspn(name, NAME_CHARACTERS);
        Bashism found = {(size_t)(p - text), (size_t)(end - p), NULL};
        if (startswith(name, "RANDOM") == end && !env_get(job->variables, "RANDOM")) {
            found.instead = "$(shuf -i 0-32767 -n 1)";
            return found;
        }
        if (p[1] == '{' && end > name && *end && (strchr("/^,[", *end) || (*end == ':' && strspn(end + 1, DIGITS)))) {
            found.length++;
            return found;
        }
    }
    return (Bashism){};
}

void hints_on_bash_syntax(Advice *advice, const Job *job, const ShellLine *line) {
    /* Where cronie is the cron, sh is bash. */
    if (!word_in(job_shell_name(job), job->source.dialect == DIALECT_DEBIAN ? "sh dash" : "dash"))
        return;

    _cleanup_(bare_done) Bare bare = strip_quoted(job->command, line);
    Bashism found = find_in_words(job->command, line);
    if (found.length == 0)
        found = find_in_operators(bare.outside_all);
    if (found.length == 0)
        found = find_in_expansions(job, bare.outside_single);
    if (found.length == 0)
        return;

    _cleanup_free_ char *fix =
        xasprintf("Put SHELL=/bin/bash above the line%s%s.", found.instead ? ", or write " : "", found.instead ?: "");
    advice_hint(advice, HINT_BASH_SYNTAX, place_in_command(job, found.offset, found.length), fix,
                "%.*s needs bash, but the job's shell is %s", (int)MIN(found.length, 40), job->command + found.offset,
                job_shell_name(job));
}

void hints_on_pasted_text(Advice *advice, const Job *job, const ShellLine *line) {
    /* Within a word, a dash or quote may well belong to a file's name. */
    static const struct {
        const char *text, *name, *instead;
        bool starts_word;
    } lookalikes[] = {
        {"\u00a0", "no-break space", "a plain space"}, {"\u202f", "no-break space", "a plain space"},
        {"\u200b", "zero-width space", "nothing"},     {"\u201c", "curly quote", "\"", true},
        {"\u201e", "curly quote", "\"", true},         {"\u2018", "curly quote", "'", true},
        {"\u2013", "long dash", "- or --", true},      {"\u2014", "long dash", "- or --", true},
    };
    _cleanup_(bare_done) Bare bare = strip_quoted(job->command, line);

    for (const char *text = bare.outside_all, *p = text; *(p += strcspn(p, "\xc2\xe2")); p++)
        FOREACH_ARRAY(found, lookalikes, ELEMENTSOF(lookalikes)) {
            const char *rest = startswith(p, found->text);

            if (!rest || (found->starts_word && ((p > text && !strchr(BLANKS "=", p[-1])) || strchr(BLANKS, *rest))))
                continue;

            _cleanup_free_ char *fix = xasprintf("Put %s in its place, or quotes around it.", found->instead);
            advice_hint(advice, HINT_PASTED_TEXT, place_in_command(job, (size_t)(p - text), (size_t)(rest - p)), fix,
                        "this is a %s, as from a web page, which counts as a letter of the word", found->name);
            return;
        }
}

void hints_on_bsd_flags(Advice *advice, const Job *job) {
    const char *flags = job->command;
    size_t length = strcspn(flags, BLANKS);

    if (*flags != '-' || length < 2 || strspn(flags + 1, "nqs") != length - 1)
        return;

    _cleanup_free_ char *fix =
        xasprintf("Remove it.%s%s", memchr(flags, 'n', length) ? " A lone -n works, and mails only failures." : "",
                  memchr(flags, 's', length) ? " For -s, put CRON_OVERLAP=skip above the line." : "");
    advice_hint(advice, HINT_BSD_FLAG, place_in_command(job, 0, length), fix,
                "%.*s is for BSD's cron; here the shell gets it, and the command does not run", (int)MIN(length, 10),
                flags);
}

static const Token *find_user_flag(const Simple *simple) {
    const Token *flag = NULL;

    if (!word_in(path_filename(simple->program->word), "systemctl systemd-run busctl"))
        return NULL;
    FOREACH_ARRAY(token, simple->program, simple->n_tokens)
        if (startswith(token->word, "-M") || startswith(token->word, "--machine"))
            return NULL; /* that goes by way of the system's bus */
        else if (streq(token->word, "--user"))
            flag = token;
    return flag;
}

void hints_on_user_bus(Advice *advice, const Job *job, const ShellLine *line) {
    STRV_FOREACH(name, WORDS("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "BASH_ENV"))
        if (env_get(job->variables, *name) || strstr(job->command, *name))
            return;

    for (Simple simple = {}; simple_next(line, &simple) && !word_in(simple.program->word, ". source eval");) {
        const Token *flag = find_user_flag(&simple);

        if (!flag)
            continue;
        advice_hint(advice, HINT_USER_BUS, place_in_command(job, flag->start, flag->end - flag->start),
                    "Put XDG_RUNTIME_DIR=/run/user/$(id -u) before the program, and run: loginctl enable-linger",
                    "a job is no login, so %s will not find the user's own systemd",
                    path_filename(simple.program->word));
        return;
    }
}
