/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Starting, stopping and asking about one service. It talks to PID 1 only while it has to, since a direct peer is sent
 * the signals of all units. After a failure it connects anew, so each call can be repeated. */

#include "base/text.h"
#include "systemd/manager.h"

typedef struct ServiceWatch {
    char *unit; /* without the suffix */
    Manager *manager;
    char *start_job;    /* its object path, until it is removed or we may have missed that */
    char *start_result; /* as JobRemoved gave it; NULL if that is not known */
    char *refusal;      /* why PID 1 did not take the start */
} ServiceWatch;

void service_watch_done(ServiceWatch *watch);
void service_watch_disconnect(ServiceWatch *watch);

/* A failure with `refusal` set is final. */
int service_watch_start(ServiceWatch *watch);
/* Its twins, and whatever else would stop with it, go on. */
int service_watch_stop(ServiceWatch *watch);
void service_watch_reset_failed(ServiceWatch *watch);

/* These take ActiveState, or a property of the Service interface. The text is NULL after a failure. */
char *service_watch_text(ServiceWatch *watch, const char *property);
int service_watch_number(ServiceWatch *watch, const char *property, int32_t *ret);

/* Takes in the signals, and tells whether the start is known to be still queued or under way. */
bool service_watch_is_starting(ServiceWatch *watch);
/* Returns whether the start's job has ended in that time. */
bool service_watch_await_start(ServiceWatch *watch, usec_t patience);
/* 1 if PID 1 has set about a start since that monotonic time, whatever came of it. */
int service_watch_was_tried(ServiceWatch *watch, usec_t since);
/* 1 if it is in the first half of a restart. */
int service_watch_is_restarting(ServiceWatch *watch);
/* 1 if PID 1 has some job for it, as between the halves of a restart. */
int service_watch_has_job(ServiceWatch *watch);

static inline bool state_is_at_rest(const char *active_state) {
    return word_in(active_state, "inactive failed");
}
