/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/targets.h"

static const char *const prefixes[] = {
    [TARGET_JSON] = "",
    [TARGET_NTFY] = "ntfy+",
    [TARGET_SLACK] = "slack+",
    [TARGET_DISCORD] = "discord+",
};

static bool is_url(const char *text) {
    const char *host = startswith(text, "https://") ?: startswith(text, "http://");

    return !isempty(host) && *host != '/';
}

int target_parse(const char *target, const char **ret_address) {
    _cleanup_free_ char *printable = text_printable(target);

    if (!streq(printable, target) || strlen(target) > TARGET_LENGTH_MAX)
        return -EINVAL;

    for (TargetKind kind = 0; kind < ELEMENTSOF(prefixes); kind++) {
        const char *address = startswith(target, prefixes[kind] ?: "");

        if (address && (kind == TARGET_PROGRAM ? *address == '/' && !endswith(address, "/") : is_url(address))) {
            if (ret_address)
                *ret_address = address;
            return (int)kind;
        }
    }
    return -EINVAL;
}

int targets_split(const char *value, char ***ret) {
    _cleanup_(strv_freep) char **targets = NULL;
    _cleanup_free_ char *copy = xstrdup(value);
    char *state = NULL;

    for (const char *word = strtok_r(copy, BLANKS, &state); word; word = strtok_r(NULL, BLANKS, &state)) {
        if (target_parse(word, /* ret_address= */ NULL) < 0 || strv_length(targets) == TARGETS_MAX)
            return -EINVAL;
        strv_consume(&targets, xstrdup(word));
    }
    *ret = TAKE_PTR(targets);
    return 0;
}

char **targets_of(char *const *variables) {
    const char *value = env_get(variables, TARGETS_VARIABLE);
    char **targets = NULL;

    if (value)
        (void)targets_split(value, &targets);
    return targets;
}

bool variable_is_secret(const char *assignment) {
    /* A URL is a secret also in a value that does not fit. */
    return (startswith(assignment, TARGETS_VARIABLE "=") && strstr(assignment, "://")) ||
           startswith(assignment, "CRON_PING=") || startswith(assignment, "CRON_FLEET=") ||
           startswith(assignment, "CRONRADAR_API_KEY=");
}
