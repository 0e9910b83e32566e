/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <unistd.h>

#include "base/alloc.h"
#include "base/fs.h"
#include "base/paths.h"
#include "state/hold.h"
#include "systemd/mask.h"
#include "systemd/unit-text.h"

bool cron_is_masked(const char *root) {
    /* These names are aliases, and systemd does not carry a mask over from an alias. */
    return unit_is_masked(root, "cron.service") || unit_is_masked(root, "crond.service") ||
           unit_is_masked(root, MAIN_SERVICE);
}

bool cron_is_active(const char *root) {
    _cleanup_free_ char *path = path_below(root, ACTIVE_MARKER);

    return access(path, F_OK) >= 0;
}

Skip hold_given_pauses(PauseSurvey pauses) {
    if (!cron_is_active(NULL) || cron_is_masked(NULL))
        return SKIP_STOPPED;
    return pauses.holds ? SKIP_PAUSED : SKIP_NONE;
}
