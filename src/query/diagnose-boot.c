/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/diagnose-boot.h"
#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "systemd/cron-unit.h"
#include "systemd/manager.h"
#include "systemd/unit-text.h"

#define OUTCOME ", so no job will start after the next boot."

/* Each gives nothing if PID 1 does not answer, and nothing is a finding. */
static char *text_of(Manager *manager, const char *unit, const char *property) {
    _cleanup_free_ char *path = NULL;
    char *value = NULL;

    if (sd_bus_path_encode(MANAGER_PATH "/unit", unit, &path) >= 0)
        (void)sd_bus_get_property_string(manager_bus(manager), MANAGER_DESTINATION, path, UNIT_INTERFACE, property,
                                         NULL, &value);
    return value ?: xstrdup("");
}

static char **list_of(Manager *manager, const char *unit, const char *property) {
    _cleanup_free_ char *path = NULL;
    char **value = NULL;

    if (sd_bus_path_encode(MANAGER_PATH "/unit", unit, &path) >= 0)
        (void)sd_bus_get_property_strv(manager_bus(manager), MANAGER_DESTINATION, path, UNIT_INTERFACE, property, NULL,
                                       &value);
    return value;
}

static bool is_in_state(Manager *manager, const char *unit, const char *property, const char *states) {
    _cleanup_free_ char *state = text_of(manager, unit, property);

    return *state && word_in(state, states);
}

static bool has_relative(Manager *manager, const char *unit, const char *property, const char *suffix) {
    _cleanup_(strv_freep) char **relatives = list_of(manager, unit, property);

    STRV_FOREACH(relative, relatives)
        if (endswith(*relative, suffix))
            return true;
    return false;
}

static bool cannot_be_loaded(Manager *manager, const char *unit) {
    return is_in_state(manager, unit, "LoadState", "bad-setting error masked not-found");
}

static void check_unit(Diagnosis *diagnosis, Manager *manager, const char *unit) {
    _cleanup_free_ char *advice = xasprintf("See its drop-ins and their faults: systemd-analyze verify %s", unit);

    if (cannot_be_loaded(manager, unit)) {
        diagnosis_add(diagnosis, KIND_STOPPED, (Place){}, advice, "systemd cannot load %s" OUTCOME, unit);
        return;
    }
    STRV_FOREACH(property, WORDS("Requires", "Requisite", "BindsTo")) {
        _cleanup_(strv_freep) char **needs = list_of(manager, unit, *property);

        STRV_FOREACH(need, needs)
            if (!streq(*need, MAIN_SERVICE) && cannot_be_loaded(manager, *need))
                diagnosis_add(diagnosis, KIND_STOPPED, (Place){}, advice,
                              "%s needs %s, which systemd cannot load" OUTCOME, unit, *need);
    }
}

/* The usual such edit, which PID 1 has not seen until it is reloaded. */
static void check_restart(Diagnosis *diagnosis) {
    _cleanup_(unit_drop_ins_done) UnitDropIns drop_ins = drop_ins_find(/* index= */ NULL, "crontimer", "service");
    _cleanup_(unit_entries_done) UnitEntries entries = {};

    (void)unit_entries_read(&entries, &drop_ins);
    const UnitEntry *restart = unit_entries_last(&entries, "Service", "Restart");
    if (restart && word_in(restart->value, "always on-success") && !unit_entries_last(&entries, "Service", "Type"))
        diagnosis_add(diagnosis, KIND_STOPPED, (Place){.file = restart->path, .line = restart->line},
                      "Remove it; there is no daemon to restart.",
                      "This Restart= makes " MAIN_SERVICE " invalid" OUTCOME);
}

void diagnose_next_boot(Diagnosis *diagnosis) {
    _cleanup_(manager_freep) Manager *manager = NULL;
    const char *cron = cron_unit_name(dialect_default());
    size_t before = json_array_size(diagnosis->problems);

    check_restart(diagnosis);
    if (json_array_size(diagnosis->problems) > before || manager_connect(&manager) < 0)
        return;

    check_unit(diagnosis, manager, MAIN_SERVICE);
    check_unit(diagnosis, manager, JOB_SLICE);

    /* A source install has no cron.service of ours until the switch. */
    bool follows = has_relative(manager, MAIN_SERVICE, "PartOf", cron);
    if (follows)
        check_unit(diagnosis, manager, cron);
    if (json_array_size(diagnosis->problems) > before)
        return;

    _cleanup_free_ char *advice = xasprintf("To see why: systemctl status %s", cron);
    if (follows && is_in_state(manager, cron, "ActiveState", "failed"))
        diagnosis_add(diagnosis, KIND_STOPPED, (Place){}, advice, "%s fails" OUTCOME, cron);

    bool wanted = has_relative(manager, MAIN_SERVICE, "WantedBy", ".target") ||
                  (follows && has_relative(manager, cron, "WantedBy", ".target"));
    if (is_in_state(manager, MAIN_SERVICE, "UnitFileState", wanted ? "enabled-runtime" : "enabled-runtime disabled"))
        diagnosis_add(diagnosis, KIND_STOPPED, (Place){}, "To enable it: systemctl enable " MAIN_SERVICE,
                      MAIN_SERVICE " is not enabled" OUTCOME);
}
