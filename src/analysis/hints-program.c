/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Programs that a job will not find. */

#include <errno.h>

#include "analysis/hints.h"
#include "base/alloc.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"

/* Of one line, since each costs a walk through PATH. */
#define PROGRAMS_LOOKED_UP 32
#define USUAL_PATH ADMIN_PATH ":/snap/bin:/usr/games"

static const char builtins[] =
    "cd echo printf true false : exit return set unset umask ulimit wait read shift trap kill "
    "pwd fi done esac then else do local readonly getopts break continue exec time pushd "
    "popd shopt declare let disown mapfile";
/* After one of these, the line has its own idea of where its programs are, or of whether they exist. */
static const char path_changers[] = ". source export eval test [ [[ command which type hash for case function alias";

/* A link counts, since below --root it cannot be followed. So does a place that the caller may not look into. */
static bool may_exist(const char *root, const char *path, bool if_hidden) {
    _cleanup_free_ char *full = path_below(root, path);
    struct stat st;

    return lstat(full, &st) >= 0 ? !S_ISDIR(st.st_mode) : if_hidden && errno != ENOENT && errno != ENOTDIR;
}

bool survey_knows_programs(const Survey *survey, Origin origin) {
    /* A tree with nothing but crontabs says nothing about programs. */
    return origin != ORIGIN_FOREIGN && may_exist(survey->host->root, "/bin/sh", /* if_hidden= */ false);
}

bool survey_finds(const Survey *survey, const char *program) {
    return may_exist(survey->host->root, program, /* if_hidden= */ true);
}

static char *search_path(const char *root, const char *path, const char *name, bool if_hidden) {
    for (size_t length; *path; path += length + (path[length] == ':')) {
        length = strcspn(path, ":");

        _cleanup_free_ char *candidate = xasprintf("%.*s/%s", (int)length, path, name);
        if (*path == '/' ? may_exist(root, candidate, if_hidden) : if_hidden)
            return TAKE_PTR(candidate);
    }
    return NULL;
}

static bool hint_program(Advice *advice, const char *root, const Job *job, const Token *token, bool all_here) {
    const char *name = token->word;

    if (*name == '/') {
        if (!all_here || may_exist(root, name, /* if_hidden= */ true))
            return false;
        advice_hint(advice, HINT_COMMAND_NOT_FOUND, place_in_command(job, token->start, token->end - token->start),
                    "Correct the path, or remove the line.", "%.100s does not exist", name);
        return true;
    }
    if (strchr(name, '/') || word_in(name, builtins))
        return false;

    const char *path = env_get(job->variables, "PATH") ?: job_default_path(job);
    _cleanup_free_ char *found = search_path(root, path, name, /* if_hidden= */ true);
    if (found)
        return false;

    found = search_path(root, USUAL_PATH, name, /* if_hidden= */ false);
    /* The caller's own PATH says nothing about a system crontab from elsewhere. */
    if (!found && !root && (all_here || job->source.format == FORMAT_USER))
        found = search_path(root, getenv("PATH") ?: "", name, /* if_hidden= */ false);
    if (!found && !all_here)
        return false;

    _cleanup_free_ char *fix = found ? xasprintf("Write %s, or set PATH= above the line.", found)
                                     : xstrdup("Install it, give its full path, or set PATH= above the line.");
    advice_hint(advice, HINT_COMMAND_NOT_FOUND, place_in_command(job, token->start, token->end - token->start), fix,
                "%.60s is not in the job's PATH, %.200s", name, path);
    return true;
}

void hints_on_programs(Advice *advice, const Survey *survey, const Job *job, const ShellLine *line, Origin origin) {
    const char *root = survey->host->root;

    /* Other shells read a start-up file that may set PATH. */
    if (!word_in(job_shell_name(job), "sh dash bash") || env_get(job->variables, "BASH_ENV") ||
        strstr(job->command, "PATH=") || strstr(job->command, "()"))
        return;

    bool all_here = survey_knows_programs(survey, origin);
    Simple simple = {};
    for (size_t n = 0; n < PROGRAMS_LOOKED_UP && simple_next(line, &simple); n++) {
        const Token *token = simple.program;

        if (word_in(path_filename(token->word), path_changers))
            return;
        if (*token->word && in_charset(token->word, ALPHANUMERICAL "_.+/-") &&
            hint_program(advice, root, job, token, all_here))
            return;
        /* The first program may make or mount the others. */
        all_here = all_here && word_in(token->word, builtins);
    }
}
