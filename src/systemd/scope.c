/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/alloc.h"
#include "base/log.h"
#include "systemd/scope.h"

/* Each pass takes those that were forked during the one before. */
#define PASSES_MAX 100

static int list_processes(Manager *manager, const char *unit, bool (*belongs)(pid_t), pid_t **ret, size_t *ret_n) {
    _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    uint32_t pid;

    int r = sd_bus_call_method(manager_bus(manager), MANAGER_DESTINATION, MANAGER_PATH, MANAGER_INTERFACE,
                               "GetUnitProcesses", &error, &reply, "s", unit);
    if (sd_bus_error_has_name(&error, "org.freedesktop.systemd1.NoSuchUnit"))
        return 0; /* it is gone with its last process */
    if (r >= 0)
        r = sd_bus_message_enter_container(reply, 'a', "(sus)");
    while (r > 0 && (r = sd_bus_message_read(reply, "(sus)", NULL, &pid, NULL)) > 0)
        if (!belongs || belongs((pid_t)pid))
            ARRAY_APPEND(*ret, *ret_n, (pid_t)pid);
    return r < 0 ? log_errno(r, "Cannot list the processes of %s", unit) : 0;
}

/* PID 1 refuses the whole scope for one process that has ended, so it starts with a single one. */
static int start_scope(Manager *manager, const Scope *scope, pid_t first) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *message = NULL;

    int r = manager_begin_transient(manager, scope->name, &message);
    if (r < 0)
        return r;

    /* Only a delegated unit takes more processes later. It needs no controllers for that. */
    r = sd_bus_message_append(message, "(sv)(sv)(sv)(sv)", "Description", "s", scope->description, "PIDs", "au", 1,
                              (uint32_t)first, "Delegate", "b", true, "DelegateControllers", "as", 0);
    if (r >= 0 && scope->slice)
        r = sd_bus_message_append(message, "(sv)", "Slice", "s", scope->slice);
    if (r >= 0 && scope->part_of)
        r = sd_bus_message_append(message, "(sv)", "PartOf", "as", 1, scope->part_of);
    if (r >= 0 && scope->before)
        r = sd_bus_message_append(message, "(sv)", "Before", "as", 1, scope->before);
    if (r < 0)
        return log_errno(r, "Cannot describe %s", scope->name);

    r = manager_start_transient(manager, message);
    return r < 0 ? r : manager_wait(manager);
}

static int attach(Manager *manager, const char *scope, const pid_t *pids, size_t n) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *message = NULL;

    int r = sd_bus_message_new_method_call(manager_bus(manager), &message, MANAGER_DESTINATION, MANAGER_PATH,
                                           MANAGER_INTERFACE, "AttachProcessesToUnit");
    if (r >= 0)
        r = sd_bus_message_append(message, "ss", scope, "");
    if (r >= 0)
        r = sd_bus_message_append_array(message, 'u', pids, n * sizeof(pid_t));
    return r < 0 ? r : sd_bus_call(manager_bus(manager), message, 0, NULL, NULL);
}

int scope_gather(Manager *manager, const Scope *scope, const char *from, bool (*belongs)(pid_t)) {
    for (unsigned pass = 0; pass < PASSES_MAX; pass++) {
        _cleanup_free_ pid_t *pids = NULL;
        size_t n = 0, done = pass == 0;

        int r = list_processes(manager, from, belongs, &pids, &n);
        if (r >= 0 && n > 0 && pass == 0)
            r = start_scope(manager, scope, pids[0]);
        if (r < 0 || n == 0)
            return r;
        if (n == done || attach(manager, scope->name, pids + done, n - done) >= 0)
            continue;

        /* One of them has ended, or the scope has. */
        if (!manager_is_loaded(manager, scope->name, ""))
            break;
        for (size_t i = done; i < n; i++)
            (void)attach(manager, scope->name, pids + i, 1);
    }
    return log_failure(EBUSY, "Cannot move all processes from %s to %s.", from, scope->name);
}
