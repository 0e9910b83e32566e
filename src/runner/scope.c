/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>
#include <systemd/sd-login.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "runner/scope.h"
#include "systemd/manager.h"
#include "systemd/unit-text.h"

/* Each pass takes those that were forked during the one before. */
#define MOVE_PASSES_MAX 100

static const char *const infixes[] = {[SCOPE_RUN] = ":run-", [SCOPE_LEFTOVERS] = ":left-"};

static int own_unit(char **ret) {
    int r = sd_pid_get_unit(0, ret);

    return r < 0 ? log_errno(r, "Cannot tell which unit this is") : 0;
}

bool scope_is_current(ScopeKind kind) {
    _cleanup_free_ char *unit = NULL;

    return own_unit(&unit) >= 0 && strstr(unit, infixes[kind]);
}

/* So that a drop-in's limits go on holding for a run that leaves the service. */
static int copy_limits(Manager *manager, sd_bus_message *message, const Job *job) {
    static const char *const limits[] = {"MemoryMax", "MemoryHigh", "MemorySwapMax",     "TasksMax",
                                         "CPUWeight", "IOWeight",   "CPUQuotaPerSecUSec"};

    FOREACH_ARRAY(limit, limits, ELEMENTSOF(limits)) {
        int64_t value;

        int r = manager_get_number(manager, job->name, ".service", MANAGER_DESTINATION ".Service", *limit, &value);
        if (r < 0)
            return r;
        if ((uint64_t)value != UINT64_MAX && (r = sd_bus_message_append(message, "(sv)", *limit, "t", value)) < 0)
            return log_errno(r, "Cannot describe a scope");
    }
    return 0;
}

static int describe_scope(sd_bus_message *message, const Job *job, ScopeKind kind, pid_t anchor) {
    _cleanup_free_ char *service = xasprintf("%s.service", job->name);
    _cleanup_free_ char *description =
        xasprintf("%s of %s", kind == SCOPE_RUN ? "Run" : "Background processes", job->name);

    /* Only a delegated unit takes more processes later. It needs no controllers for that. */
    int r = sd_bus_message_append(message, "(sv)(sv)(sv)(sv)(sv)(sv)", "Description", "s", description, "Slice", "s",
                                  JOB_SLICE, "PIDs", "au", 1, (uint32_t)anchor, "Delegate", "b", true,
                                  "DelegateControllers", "as", 0, "After", "as", 1, MAIN_SERVICE);
    if (r >= 0 && kind == SCOPE_RUN)
        r = sd_bus_message_append(message, "(sv)", "PartOf", "as", 1, service);
    return r < 0 ? log_errno(r, "Cannot describe a scope") : 0;
}

static int move_rest(Manager *manager, const char *from, const char *to, pid_t stay) {
    for (unsigned pass = 0; pass < MOVE_PASSES_MAX; pass++) {
        _cleanup_free_ pid_t *pids = NULL;
        size_t n, found = 0;

        /* The old scope is gone once its last process has left. */
        if (pass > 0 && !manager_is_loaded(manager, from, ""))
            return 0;
        int r = manager_get_processes(manager, from, &pids, &n);
        if (r < 0)
            return r;

        FOREACH_ARRAY(pid, pids, n)
            if (*pid != stay) {
                (void)manager_attach_process(manager, to, *pid);
                found++;
            }
        if (found == 0)
            return 0;
    }
    return log_failure(EBUSY, "Cannot move all processes from %s to %s.", from, to);
}

int scope_adopt(const Job *job, ScopeKind kind, pid_t anchor, pid_t stay) {
    _cleanup_free_ char *scope = xasprintf("%s%s%i-%" PRIi64 ".scope", job->name, infixes[kind], anchor,
                                           monotonic_now() / USEC_PER_SEC),
                        *unit = NULL;
    _cleanup_(manager_freep) Manager *manager = NULL;
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *message = NULL;

    int r = own_unit(&unit);
    if (r >= 0)
        r = manager_connect(&manager);
    if (r >= 0)
        r = manager_begin_transient(manager, scope, &message);
    if (r >= 0)
        r = describe_scope(message, job, kind, anchor);
    if (r >= 0)
        r = copy_limits(manager, message, job);
    if (r >= 0)
        r = manager_start_transient(manager, message);
    if (r >= 0)
        r = manager_wait(manager);
    return r < 0 ? r : move_rest(manager, unit, scope, stay);
}
