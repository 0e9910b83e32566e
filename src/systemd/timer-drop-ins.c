/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "systemd/timer-drop-ins.h"
#include "base/text.h"

static bool is_short(const char *span, time_t limit) {
    time_t seconds;

    return !*span || endswith(span, "us") || endswith(span, "ms") ||
           (parse_duration(span, &seconds) >= 0 && seconds <= limit);
}

const char *timer_entry_alternative(const UnitEntry *entry) {
    const char *key = entry->key, *value = entry->value;
    bool on = parse_boolean(value) > 0;

    if (streq(entry->section, "Service"))
        return "Move it to a drop-in for the job's service.";
    if (!streq(entry->section, "Timer"))
        return NULL;
    if (streq(key, "OnCalendar"))
        return "Change the schedule in the crontab; CRON_TZ sets its zone.";
    if (word_in(key, "OnBootSec OnStartupSec OnActiveSec"))
        return "Write an @reboot line, with DELAY=MINUTES above it.";
    if (word_in(key, "OnUnitActiveSec OnUnitInactiveSec"))
        return "Write a schedule such as @every 15m, or @900 to count from the end of each run.";
    if (word_in(key, "RandomizedDelaySec RandomizedOffsetSec")
            ? !is_short(value, 0)
            : streq(key, "AccuracySec") && !is_short(value, SEC_PER_MINUTE))
        return "Put RANDOM_DELAY=MINUTES above the job's line.";
    if (streq(key, "Persistent") && on)
        return "Put PERSISTENT=yes above the job's line.";
    if (streq(key, "Unit") || (word_in(key, "OnClockChange OnTimezoneChange") && on))
        return "Write a timer of your own for that.";
    return NULL;
}
