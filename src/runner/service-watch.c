/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/alloc.h"
#include "base/text.h"
#include "runner/service-watch.h"

void service_watch_disconnect(ServiceWatch *watch) {
    manager_free(TAKE_PTR(watch->manager));
    free(TAKE_PTR(watch->start_job));
}

void service_watch_done(ServiceWatch *watch) {
    service_watch_disconnect(watch);
    free(watch->unit);
    free(watch->start_result);
    free(watch->refusal);
    *watch = (ServiceWatch){};
}

static int on_message(sd_bus_message *message, void *userdata, sd_bus_error *error) {
    ServiceWatch *watch = userdata;
    const char *path, *result;

    if (watch->start_job && sd_bus_message_is_signal(message, MANAGER_INTERFACE, "JobRemoved") > 0 &&
        sd_bus_message_read(message, "uoss", NULL, &path, NULL, &result) >= 0 && streq(path, watch->start_job)) {
        free(TAKE_PTR(watch->start_job));
        watch->start_result = xstrdup(result);
    }
    return 0;
}

static int connect_manager(ServiceWatch *watch) {
    if (watch->manager)
        return 0;

    int r = manager_connect(&watch->manager);
    return r < 0 ? r : sd_bus_add_filter(manager_bus(watch->manager), NULL, on_message, watch);
}

static int checked(ServiceWatch *watch, int r) {
    if (r < 0)
        service_watch_disconnect(watch);
    return r;
}

static int queue_job(ServiceWatch *watch, const char *method, const char *mode, sd_bus_error *error,
                     sd_bus_message **reply) {
    _cleanup_free_ char *unit = xasprintf("%s.service", watch->unit);

    int r = connect_manager(watch);
    if (r >= 0)
        r = sd_bus_call_method(manager_bus(watch->manager), MANAGER_DESTINATION, MANAGER_PATH, MANAGER_INTERFACE,
                               method, error, reply, "ss", unit, mode);
    return checked(watch, r);
}

int service_watch_start(ServiceWatch *watch) {
    _cleanup_(sd_bus_error_free) sd_bus_error error = SD_BUS_ERROR_NULL;
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const char *path;

    /* "fail" mode never cancels a shutdown, or a stop that an admin asked for. */
    int r = queue_job(watch, "StartUnit", "fail", &error, &reply);
    if (r >= 0 && (r = sd_bus_message_read(reply, "o", &path)) >= 0)
        watch->start_job = xstrdup(path);
    if (error.name && startswith(error.name, "org.freedesktop.systemd1."))
        watch->refusal = xstrdup(error.message ?: error.name);
    if (!watch->start_result && sd_bus_error_has_name(&error, "org.freedesktop.systemd1.TransactionIsDestructive"))
        watch->start_result = xstrdup("canceled");
    return r;
}

int service_watch_stop(ServiceWatch *watch) {
    return queue_job(watch, "StopUnit", "ignore-dependencies", NULL, NULL);
}

void service_watch_reset_failed(ServiceWatch *watch) {
    if (connect_manager(watch) >= 0)
        manager_reset_failed(watch->manager, watch->unit, ".service");
}

static int get_property(ServiceWatch *watch, const char *property, const char *type, sd_bus_message **ret) {
    _cleanup_free_ char *unit = xasprintf("%s.service", watch->unit), *path = NULL;
    bool of_unit = word_in(property, "ActiveState Job ConditionTimestampMonotonic");
    const char *interface = of_unit ? UNIT_INTERFACE : MANAGER_DESTINATION ".Service";

    int r = connect_manager(watch);
    if (r >= 0)
        r = sd_bus_path_encode(MANAGER_PATH "/unit", unit, &path);
    if (r >= 0)
        r = sd_bus_get_property(manager_bus(watch->manager), MANAGER_DESTINATION, path, interface, property, NULL, ret,
                                type);
    return checked(watch, r);
}

char *service_watch_text(ServiceWatch *watch, const char *property) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const char *text;

    return get_property(watch, property, "s", &reply) < 0 || sd_bus_message_read(reply, "s", &text) < 0 ? NULL
                                                                                                        : xstrdup(text);
}

int service_watch_number(ServiceWatch *watch, const char *property, int32_t *ret) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    const char *type = endswith(property, "PID") ? "u" : "i";

    int r = get_property(watch, property, type, &reply);
    return r < 0 ? r : sd_bus_message_read_basic(reply, *type, ret);
}

bool service_watch_is_starting(ServiceWatch *watch) {
    while (watch->start_job && checked(watch, sd_bus_process(manager_bus(watch->manager), NULL)) > 0)
        ;
    return watch->start_job;
}

bool service_watch_await_start(ServiceWatch *watch, usec_t patience) {
    usec_t deadline = monotonic_after(patience);

    for (usec_t now; service_watch_is_starting(watch) && (now = monotonic_now()) < deadline;)
        (void)sd_bus_wait(manager_bus(watch->manager), (uint64_t)(deadline - now));
    return watch->start_result;
}

int service_watch_was_tried(ServiceWatch *watch, usec_t since) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    usec_t tried = 0;

    int r = get_property(watch, "ConditionTimestampMonotonic", "t", &reply);
    if (r >= 0)
        r = sd_bus_message_read_basic(reply, 't', &tried);
    return r < 0 ? r : tried >= since;
}

/* 1 if there is one. Its path lives as long as `reply`. */
static int get_job(ServiceWatch *watch, sd_bus_message **reply, const char **ret_path) {
    uint32_t id = 0;

    int r = get_property(watch, "Job", "(uo)", reply);
    if (r >= 0)
        r = sd_bus_message_read(*reply, "(uo)", &id, ret_path);
    return r < 0 ? r : id != 0;
}

int service_watch_is_restarting(ServiceWatch *watch) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
    _cleanup_free_ char *type = NULL;
    const char *path;

    int r = get_job(watch, &reply, &path);
    if (r <= 0)
        return r;

    r = checked(watch, sd_bus_get_property_string(manager_bus(watch->manager), MANAGER_DESTINATION, path,
                                                  MANAGER_DESTINATION ".Job", "JobType", NULL, &type));
    return r < 0 ? r : streq(type, "restart");
}

int service_watch_has_job(ServiceWatch *watch) {
    _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;

    return get_job(watch, &reply, /* ret_path= */ NULL);
}
