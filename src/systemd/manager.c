/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "systemd/manager.h"

/* A reload of many thousand units keeps PID 1 from answering for longer than the usual 25 s. */
#define CALL_TIMEOUT (300 * USEC_PER_SEC)
/* PID 1 looks at this directory's time to tell whether its list of unit files is stale, but not at the generators'. */
#define WATCHED_UNIT_DIR "/run/systemd/system"

struct Manager {
    sd_bus *bus;
    Map queued; /* by the job's object path */
    size_t n_queued;
    Map succeeded; /* by the unit's name */
    bool job_failed;
};

static int on_message(sd_bus_message *message, void *userdata, sd_bus_error *error) {
    Manager *manager = userdata;
    const char *path, *unit, *result;
    uint32_t id;

    (void)error;
    if (sd_bus_message_is_signal(message, MANAGER_INTERFACE, "JobRemoved") <= 0 ||
        sd_bus_message_read(message, "uoss", &id, &path, &unit, &result) < 0 || !map_get(&manager->queued, path))
        return 0;

    *map_slot(&manager->queued, path) = NULL;
    manager->n_queued--;
    if (word_in(result, "done skipped"))
        *map_slot(&manager->succeeded, unit) = manager;
    else {
        log_error("systemd's job for %s has ended with the result \"%s\".", unit, result);
        manager->job_failed = true;
    }
    return 0;
}

static int open_bus(sd_bus **bus) {
    if (geteuid() != 0)
        return sd_bus_open_system(bus);

    int r = sd_bus_new(bus);
    if (r >= 0)
        r = sd_bus_set_address(*bus, "unix:path=/run/systemd/private");
    return r < 0 ? r : sd_bus_start(*bus);
}

static int connect_bus(Manager *manager) {
    int r = open_bus(&manager->bus);
    if (r >= 0)
        r = sd_bus_set_method_call_timeout(manager->bus, CALL_TIMEOUT);
    if (r >= 0)
        r = sd_bus_add_filter(manager->bus, NULL, on_message, manager);
    return r < 0 ? log_errno(r, "Cannot reach systemd") : 0;
}

int manager_connect(Manager **ret) {
    _cleanup_(manager_freep) Manager *manager = xcalloc(1, sizeof(Manager));

    int r = connect_bus(manager);
    if (r >= 0)
        *ret = TAKE_PTR(manager);
    return r;
}

void manager_free(Manager *manager) {
    if (!manager)
        return;

    sd_bus_close_unref(manager->bus);
    map_done(&manager->queued);
    map_done(&manager->succeeded);
    free(manager);
}

bool manager_is_connected(const Manager *manager) {
    return sd_bus_is_open(manager->bus) > 0;
}

/* Handles one message, or waits for one. Past the deadline it fails, whatever has come. */
static int advance(Manager *manager, usec_t deadline) {
    int r = sd_bus_process(manager->bus, NULL);
    usec_t left = deadline - monotonic_now();

    if (r >= 0 && left <= 0)
        return -ETIMEDOUT;
    if (r == 0)
        r = sd_bus_wait(manager->bus, (uint64_t)left);
    return r == -EINTR ? 0 : r;
}

bool manager_answers(Manager *manager, usec_t patience) {
    for (usec_t deadline = monotonic_after(patience); sd_bus_is_ready(manager->bus) <= 0;)
        if (advance(manager, deadline) < 0)
            return false;
    return true;
}

sd_bus *manager_bus(Manager *manager) {
    return manager->bus;
}

/* Once PID 1 has not answered, all further calls fail at once, or each would wait as long again. */
static int hang_up_on_timeout(Manager *manager, int r) {
    if (r == -ETIMEDOUT)
        sd_bus_close(manager->bus);
    return r;
}

static int call(Manager *manager, const char *method, sd_bus_error *error, sd_bus_message **reply, const char *types,
                ...) {
    va_list arguments;

    va_start(arguments, types);
    int r = sd_bus_call_methodv(manager->bus, MANAGER_DESTINATION, MANAGER_PATH, MANAGER_INTERFACE, method, error,
                                reply, types, arguments);
    va_end(arguments);
    return hang_up_on_timeout(manager, r);
}

static int log_call(int r, const sd_bus_error *error, const char *action, const char *unit) {
    log_error("Cannot %s %s: %s", action, unit, error->message ?: strerror(-r));
    return r;
}

/* Also takes the signals that have piled up: PID 1 sends a direct peer all of them. */
static int track_job(Manager *manager, sd_bus_message *reply) {
    const char *path;

    int r = sd_bus_message_read(reply, "o", &path);
    if (r >= 0) {
        void **queued = map_slot(&manager->queued, path);

        manager->n_queued += !*queued;
        *queued = manager;
        do
            r = sd_bus_process(manager->bus, NULL);
        while (r > 0);
    }
    return r < 0 ? log_errno(r, "Lost the connection to systemd") : 0;
}

static int queue_job(Manager *manager, const char *method, const char *mode, const char *name, const char *suffix) {
    _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    _cleanup_free_ char *unit = xasprintf("%s%s", name, suffix);
    const char *action = streq(method, "StopUnit") ? "stop" : "start";

    *map_slot(&manager->succeeded, unit) = NULL;
    int r = call(manager, method, &error, &reply, "ss", unit, mode);
    if (r >= 0)
        return track_job(manager, reply);
    if (sd_bus_error_has_name(&error, "org.freedesktop.systemd1.UnitMasked"))
        return MANAGER_MASKED;
    if (sd_bus_error_has_name(&error, "org.freedesktop.systemd1.NoSuchUnit") && streq(action, "stop"))
        return 0;
    return log_call(r, &error, action, unit);
}

int manager_start(Manager *manager, const char *name, const char *suffix) {
    /* This mode never cancels a shutdown, or a stop that an admin asked for. */
    return queue_job(manager, "StartUnit", "fail", name, suffix);
}

int manager_start_alone(Manager *manager, const char *unit) {
    return queue_job(manager, "StartUnit", "ignore-dependencies", unit, "");
}

int manager_stop(Manager *manager, const char *name, const char *suffix) {
    return queue_job(manager, "StopUnit", "replace", name, suffix);
}

int manager_start_unheard(Manager *manager, const char *unit, usec_t pause) {
    int r = call(manager, "StartUnit", NULL, NULL, "ss", unit, "fail");
    if (r < 0)
        return r;

    manager->bus = sd_bus_close_unref(manager->bus);
    manager_forget_jobs(manager);
    sleep_usec(pause);
    return connect_bus(manager);
}

void manager_forget_jobs(Manager *manager) {
    map_done(&manager->queued);
    manager->n_queued = 0;
    manager->job_failed = false;
}

int manager_wait_for(Manager *manager, usec_t patience) {
    for (usec_t deadline = monotonic_after(patience); manager->n_queued > 0;) {
        size_t before = manager->n_queued;
        int r = advance(manager, deadline);

        if (manager->n_queued < before)
            deadline = monotonic_after(patience);
        else if (r < 0) {
            manager_forget_jobs(manager);
            return log_errno(r, "Cannot wait for systemd");
        }
    }
    return TAKE_VALUE(manager->job_failed, false) ? -EIO : 0;
}

int manager_wait(Manager *manager) {
    return manager_wait_for(manager, CALL_TIMEOUT);
}

bool manager_job_succeeded(const Manager *manager, const char *name, const char *suffix) {
    _cleanup_free_ char *unit = text_join(name, suffix, NULL);

    return map_get(&manager->succeeded, unit);
}

int manager_begin_transient(Manager *manager, const char *unit, sd_bus_message **ret) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *message = NULL;

    int r = sd_bus_message_new_method_call(manager->bus, &message, MANAGER_DESTINATION, MANAGER_PATH, MANAGER_INTERFACE,
                                           "StartTransientUnit");
    if (r >= 0)
        r = sd_bus_message_append(message, "ss", unit, "fail");
    if (r >= 0)
        r = sd_bus_message_open_container(message, 'a', "(sv)");
    if (r >= 0)
        r = sd_bus_message_append(message, "(sv)", "CollectMode", "s", "inactive-or-failed");
    if (r < 0)
        return log_errno(r, "Cannot describe %s", unit);

    *ret = TAKE_PTR(message);
    return 0;
}

int manager_start_transient(Manager *manager, sd_bus_message *message) {
    _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;

    int r = sd_bus_message_close_container(message);
    if (r >= 0)
        r = sd_bus_message_append(message, "a(sa(sv))", 0);
    if (r >= 0)
        r = sd_bus_call(manager->bus, message, 0, &error, &reply);
    return r < 0 ? log_call(r, &error, "start", "a transient unit") : track_job(manager, reply);
}

int manager_reload(Manager *manager) {
    _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;

    int r = call(manager, "Reload", &error, NULL, "");
    return r < 0 ? log_call(r, &error, "reload", "systemd") : 0;
}

int manager_forget_unit_files(void) {
    /* The file system's own clock is too coarse to tell two quick edits apart. */
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};

    (void)clock_gettime(CLOCK_REALTIME, &times[1]);
    return utimensat(AT_FDCWD, WATCHED_UNIT_DIR, times, 0) < 0 ? log_errno(errno, "Cannot touch %s", WATCHED_UNIT_DIR)
                                                               : 0;
}

int manager_list_units(Manager *manager, const char *state, const char *pattern, Map *names) {
    _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const char *name;

    int r = state ? call(manager, "ListUnitsByPatterns", &error, &reply, "asas", 1, state, 1, pattern)
                  : call(manager, "ListUnitsByPatterns", &error, &reply, "asas", 0, 1, pattern);
    if (r >= 0)
        r = sd_bus_message_enter_container(reply, 'a', "(ssssssouso)");
    while (r > 0 && (r = sd_bus_message_read(reply, "(ssssssouso)", &name, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                             NULL, NULL)) > 0)
        *map_slot(names, name) = manager;
    return r < 0 ? log_call(r, &error, "list", pattern) : 0;
}

void manager_reset_failed(Manager *manager, const char *name, const char *suffix) {
    _cleanup_free_ char *unit = xasprintf("%s%s", name, suffix);

    (void)call(manager, "ResetFailedUnit", NULL, NULL, "s", unit);
}

void manager_signal_main(Manager *manager, const char *name, int signal) {
    _cleanup_free_ char *unit = xasprintf("%s.service", name);

    (void)call(manager, "KillUnit", NULL, NULL, "ssi", unit, "main", signal);
}

bool manager_is_loaded(Manager *manager, const char *name, const char *suffix) {
    _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
    _cleanup_free_ char *unit = xasprintf("%s%s", name, suffix);

    /* A call that fails otherwise is no "no": the caller would leave a running timer behind. */
    return call(manager, "GetUnit", &error, NULL, "s", unit) >= 0 ||
           !sd_bus_error_has_name(&error, "org.freedesktop.systemd1.NoSuchUnit");
}

static int get_property(Manager *manager, const char *name, const char *suffix, const char *interface,
                        const char *property, const char *type, sd_bus_message **ret) {
    _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
    _cleanup_free_ char *unit = xasprintf("%s%s", name, suffix), *path = NULL;

    int r = sd_bus_path_encode(MANAGER_PATH "/unit", unit, &path);
    if (r >= 0)
        r = sd_bus_get_property(manager->bus, MANAGER_DESTINATION, path, interface, property, &error, ret, type);
    return r < 0 ? log_call(hang_up_on_timeout(manager, r), &error, "ask systemd about", unit) : 0;
}

int manager_get_number(Manager *manager, const char *name, const char *suffix, const char *interface,
                       const char *property, int64_t *ret) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;

    int r = get_property(manager, name, suffix, interface, property, "t", &reply);
    return r < 0 ? r : sd_bus_message_read_basic(reply, 't', ret);
}

int manager_get_active_state(Manager *manager, const char *name, const char *suffix, char **ret) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const char *state;

    int r = get_property(manager, name, suffix, UNIT_INTERFACE, "ActiveState", "s", &reply);
    if (r >= 0 && (r = sd_bus_message_read_basic(reply, 's', &state)) >= 0)
        *ret = xstrdup(state);
    return r;
}
