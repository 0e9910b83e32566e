/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The settings that systemd has for a service, and those among them that anyone may use. */

#include "crontab/setting-values.h"

#define SYSTEMD_VERSION_MIN 252U

typedef struct SettingRule {
    const char *keys; /* with spaces between them */
    Form form;
    unsigned since; /* the first version of systemd to take it; 0 for all */
} SettingRule;

typedef struct SettingRules {
    const SettingRule *items;
    size_t n;
} SettingRules;

/* A key may have several rules, of which a value must fit one. */
extern const SettingRules unit_rules, service_rules;

/* A plain user's setting must fit one of these too. */
extern const SettingRules user_limit_rules, user_sandbox_rules;
