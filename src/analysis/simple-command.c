/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/simple-command.h"
#include "base/fs.h"
#include "base/strv.h"
#include "base/text.h"

static bool names_program(const Token *token, bool last) {
    size_t name = strspn(token->word, NAME_CHARACTERS);
    bool plain_wrapper = !last && *token[1].word != '-' &&
                         word_in(token->word, "if then else elif while until do ! exec time nice nohup ionice");

    return token->type == TOKEN_WORD && !(name > 0 && token->word[name] == '=') && !plain_wrapper;
}

bool simple_next(const ShellLine *line, Simple *simple) {
    for (size_t first = simple->next, end; first < line->n_tokens; first = end + 1) {
        end = shell_command_end(line, first);

        for (size_t i = first; i < end; i++)
            if (names_program(&line->tokens[i], i + 1 == end)) {
                *simple = (Simple){.program = &line->tokens[i], .n_tokens = end - i, .next = end + 1};
                return true;
            }
    }
    return false;
}

const char *job_shell_name(const Job *job) {
    return path_filename(env_get(job->variables, "SHELL") ?: "sh");
}
