/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/strv.h"
#include "base/alloc.h"
#include "base/text.h"

void strv_free(char **list) {
    STRV_FOREACH(s, list)
        free(*s);
    free(list);
}

size_t strv_length(char *const *list) {
    size_t n = 0;

    STRV_FOREACH(s, list)
        n++;
    return n;
}

void strv_consume(char ***list, char *s) {
    size_t n = strv_length(*list);

    *list = grow(*list, n + 2, sizeof(char *));
    (*list)[n] = s;
    (*list)[n + 1] = NULL;
}

void strv_extend(char ***list, const char *const *words) {
    STRV_FOREACH(word, words)
        strv_consume(list, xstrdup(*word));
}

size_t env_find(char *const *env, const char *assignment) {
    size_t length = strcspn(assignment, "="), i = 0;

    while (env && env[i] && !(strncmp(env[i], assignment, length) == 0 && env[i][length] == '='))
        i++;
    return i;
}

const char *env_get(char *const *env, const char *name) {
    const char *entry = env ? env[env_find(env, name)] : NULL;

    return entry ? entry + strlen(name) + 1 : NULL;
}

static void env_consume(char ***env, char *assignment) {
    size_t i = env_find(*env, assignment);

    if (*env && (*env)[i]) {
        free((*env)[i]);
        (*env)[i] = assignment;
    } else
        strv_consume(env, assignment);
}

void env_put(char ***env, const char *assignment) {
    env_consume(env, xstrdup(assignment));
}

void env_set(char ***env, const char *name, const char *value) {
    env_consume(env, xasprintf("%s=%s", name, value));
}
