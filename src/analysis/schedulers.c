/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/schedulers.h"
#include "base/text.h"

#define VIXIE_REFUSES \
    (QUIRK_LONG_NAME | QUIRK_NICKNAME_CASE | QUIRK_OTHER_NICKNAME | QUIRK_ODD_BLANK | QUIRKS_OF_DAY_FORMS)
/* Forms that mean something only to one cron or another. */
#define CRON_ONLY (QUIRK_IGNORED_TEXT | QUIRK_BACKWARD_RANGE | QUIRK_END_OUT_OF_BOUNDS | QUIRK_RANDOM)

const Scheduler schedulers[] = {
    {
        .name = "debian",
        .title = "Debian cron 3.0pl1",
        .fixed = {SKIPPED_EACH_AT_CHANGE, REPEATED_ONCE},
        .interval = {SKIPPED_LOST, REPEATED_TWICE},
        .interval_test = INTERVAL_STAR,
        .zone = ZONE_OF_HOST,
        .refuses = VIXIE_REFUSES | QUIRK_END_OUT_OF_BOUNDS | QUIRK_LEADING_DASH,
        .empty = QUIRK_RANGE_TO_SUNDAY,
        .tilde_ends_field = true,
    },
    {
        .name = "cronie",
        .title = "cronie 1.7",
        .fixed = {SKIPPED_EACH_AT_CHANGE, REPEATED_ONCE},
        .interval = {SKIPPED_LOST, REPEATED_TWICE},
        .interval_test = INTERVAL_STAR,
        .zone = ZONE_OF_JOB_ON_HOST_CLOCK,
        .refuses = VIXIE_REFUSES | QUIRK_IGNORED_TEXT,
        /* "fri-sun" matches nothing in the release, and works in Fedora's build of it. */
        .unpredictable = QUIRK_RANDOM | QUIRK_RANGE_TO_SUNDAY,
        .draws_random_delay = true,
    },
    {
        .name = "busybox",
        .title = "BusyBox 1.37 crond",
        .fixed = {SKIPPED_LOST, REPEATED_TWICE},
        .interval = {SKIPPED_LOST, REPEATED_TWICE},
        .days = DAYS_EITHER_UNLESS_FULL,
        .zone = ZONE_OF_HOST,
        .seven = SEVEN_IS_EVERY_DAY,
        .days_step_from_zero = true,
        .refuses = QUIRK_NICKNAME_CASE | QUIRK_OTHER_NICKNAME,
        .unpredictable = CRON_ONLY | QUIRK_LONG_NAME | QUIRK_ODD_BLANK | QUIRK_LEADING_DASH | QUIRKS_OF_DAY_FORMS,
    },
    {
        .name = "systemd",
        .title = "a plain OnCalendar= timer",
        .fixed = {SKIPPED_LOST, REPEATED_ONCE},
        .interval = {SKIPPED_LOST, REPEATED_ONCE},
    },
    {
        .name = "kubernetes",
        .title = "a Kubernetes 1.37 CronJob",
        .fixed = {SKIPPED_LOST, REPEATED_TWICE},
        .interval = {SKIPPED_LOST, REPEATED_TWICE},
        .days = DAYS_EITHER_UNLESS_BARE_STAR,
        .seven = SEVEN_REFUSED,
        .refuses = CRON_ONLY | QUIRK_LONG_NAME | QUIRK_RANGE_TO_SUNDAY | QUIRK_NICKNAME_CASE | QUIRKS_OF_DAY_FORMS,
        .unpredictable = QUIRK_OTHER_NICKNAME,
    },
    {
        .name = "github",
        .title = "GitHub Actions",
        .fixed = {SKIPPED_ONE_AT_CHANGE, REPEATED_UNDOCUMENTED},
        .interval = {SKIPPED_ONE_AT_CHANGE, REPEATED_UNDOCUMENTED},
        .unpredictable = CRON_ONLY | QUIRKS_OF_DAY_FORMS,
    },
    {
        .name = "eventbridge",
        .title = "EventBridge Scheduler",
        .fixed = {SKIPPED_LOST, REPEATED_ONCE},
        .interval = {SKIPPED_LOST, REPEATED_UNDOCUMENTED},
        .unpredictable = CRON_ONLY | QUIRK_BOTH_DAYS | QUIRK_BEFORE_LAST_DAY | QUIRK_NEAREST_WEEKDAY,
        .relative_days_stand_alone = true,
    },
    {
        .name = "quartz3",
        .title = "Quartz.NET 3.22",
        .fixed = {SKIPPED_SHIFTED, REPEATED_ONCE},
        .interval = {SKIPPED_SHIFTED, REPEATED_ONCE},
        .unpredictable = CRON_ONLY | QUIRK_BOTH_DAYS,
        .relative_days_stand_alone = true,
    },
    {
        .name = "quartz4",
        .title = "Quartz.NET 4.6",
        .fixed = {SKIPPED_ONE_AT_CHANGE, REPEATED_ONCE},
        .interval = {SKIPPED_ONE_AT_CHANGE, REPEATED_TWICE},
        .interval_test = INTERVAL_STAR_OR_RANGE,
        .unpredictable = CRON_ONLY | QUIRK_BOTH_DAYS,
        .relative_days_stand_alone = true,
    },
    {
        .name = "hangfire",
        .title = "Hangfire 1.8",
        .fixed = {SKIPPED_ONE_AT_CHANGE, REPEATED_ONCE},
        .interval = {SKIPPED_ONE_AT_CHANGE, REPEATED_TWICE},
        .interval_test = INTERVAL_STAR_OR_RANGE,
        .days = DAYS_BOTH,
        .unpredictable = CRON_ONLY | QUIRK_BOTH_DAYS,
        .relative_days_stand_alone = true,
    },
    {
        .name = "celery",
        .title = "Celery beat 5.6",
        .fixed = {SKIPPED_UNDOCUMENTED, REPEATED_UNDOCUMENTED},
        .interval = {SKIPPED_UNDOCUMENTED, REPEATED_ONCE},
        .interval_test = INTERVAL_HOURLY,
        .days = DAYS_BOTH,
        .unpredictable = CRON_ONLY | QUIRKS_OF_DAY_FORMS,
    },
    {
        .name = "cloud-scheduler",
        .title = "Google Cloud Scheduler",
        .fixed = {SKIPPED_UNDOCUMENTED, REPEATED_UNDOCUMENTED},
        .interval = {SKIPPED_UNDOCUMENTED, REPEATED_UNDOCUMENTED},
        .unpredictable = CRON_ONLY | QUIRKS_OF_DAY_FORMS,
    },
    {},
};

const Scheduler *scheduler_find(const char *name) {
    for (const Scheduler *scheduler = schedulers; scheduler->name; scheduler++)
        if (streq(scheduler->name, name))
            return scheduler;
    return NULL;
}

const Scheduler *scheduler_of_dialect(Dialect dialect) {
    return scheduler_find(dialect_to_string(dialect));
}
