/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The value of CRON_NOTIFY: who is told of a job's trouble. */

#include "base/macro.h"

#define TARGETS_VARIABLE "CRON_NOTIFY"
#define TARGETS_MAX 8
#define TARGET_LENGTH_MAX 2048
#define TARGETS_FIX \
    "Give up to 8 of /PROGRAM, https://URL, ntfy+https://URL, slack+https://URL and discord+https://URL."

typedef enum TargetKind {
    TARGET_PROGRAM,
    TARGET_JSON,
    TARGET_NTFY,
    TARGET_SLACK,
    TARGET_DISCORD,
} TargetKind;

/* Returns a TargetKind or -EINVAL. `ret_address`, which may be NULL, gets the path or the plain URL. */
int target_parse(const char *target, const char **ret_address);

/* -EINVAL unless every word is a target. An empty value gives an empty list. */
int targets_split(const char *value, char ***ret);

/* The targets among these variables. There are none if the value does not fit. */
char **targets_of(char *const *variables);

/* Whether this NAME=value may hold a key to a service, and so must be shown nowhere. */
bool variable_is_secret(const char *assignment);
