/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Settings of a job's service, as "# crontimer: KEY=VALUE" gives them. */

#include "base/buffer.h"
#include "crontab/job.h"

/* Neither text quotes a value or an unknown key, so they may be logged for a private crontab. */
typedef struct SettingFault {
    bool in_value;
    char cause[200], fix[200];
} SettingFault;

/* The crontab that a setting stands in. */
typedef struct SettingPlace {
    bool plain_user, public;
} SettingPlace;

/* Whether this host's systemd takes the setting, a job can have it, and it may stand there. */
bool setting_check(const char *key, const char *value, SettingPlace place, SettingFault *fault);
/* The first of those alone, for a known key. A value that fails may still be one that systemd takes. */
bool setting_check_value(const char *key, const char *value, SettingFault *fault);
/* Whether a plain user's job with this setting must also have NoNewPrivileges=yes. */
bool setting_bars_privileges(const char *key);

bool setting_is_known(const char *key);
/* The known key that this one may be a slip for, or NULL. */
char *setting_similar_key(const char *key);
/* The key that has replaced an old one, or NULL. */
const char *setting_successor(const char *key);

/* "Unit" or "Service", for KEY or KEY=VALUE. */
const char *setting_section(const char *setting);

/* Why a job cannot run with this setting, from a crontab or a drop-in, as a clause; or NULL if it can. */
const char *setting_obstacle(const char *key, const char *value);

/* Appends the job's settings under their section headers; nothing if it has none. */
void settings_put(const Job *job, Buffer *out);

/* Such settings may only restrict: where PAM asks for a higher nice level than Nice=, that one must hold. */
bool settings_are_plain_users(const Job *job);
