/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The state of a runner that has a run to supervise, and its one event loop. The other modules add their sources to the
 * loop, and wait by stepping it. Whatever can hang is left to other processes. */

#include <systemd/sd-event.h>

#include "runner/firing.h"
#include "state/journal.h"

/* Between the supervisors of one job. */
#define SIGNAL_MAKE_WAY SIGUSR1
#define SIGNAL_RUN_ENDED SIGUSR2

typedef struct Supervisor {
    Firing *firing;
    const Job *job;
    Run run;
    Usage usage;
    const Frame *visit;     /* for `crontimer shell`, which is no run: see REQUEST_VISIT */
    unsigned earlier_tries; /* by other hosts of the fleet */

    /* On the monotonic clock, or NEVER. */
    usec_t began;
    usec_t timeout;
    usec_t start_by; /* CRON_DEADLINE, until the shell has started */
    Result ending;   /* why the run must end now, or RESULT_NONE */

    bool stopping;       /* this process has been told to */
    bool in_scope;       /* it has left the runner's service */
    bool unit_signalled; /* PID 1 has sent TERM to all in that scope */
    bool told_stuck;     /* a notice has said that the run lasts too long */
    bool has_children;
    pid_t orphan; /* a shell that has become our child, until it ends */
    int orphan_status;

    sd_event *event;
    sd_event_source *alarm;
    int signal_fd;
} Supervisor;

int supervisor_open(Supervisor *s, Firing *firing);
void supervisor_done(Supervisor *s);

/* Waits for one event, or until `until` on the monotonic clock, and takes it in. */
void supervisor_step(Supervisor *s, usec_t until);
/* Takes in events for so long, unless the supervisor is told to stop. */
void supervisor_pause(Supervisor *s, usec_t span);
/* Takes in signals and children's ends alone, so it can be called under the ledger's lock. */
void supervisor_take_signals(Supervisor *s);

/* Why a run whose shell has not started must not start any more, or SKIP_NONE. */
Skip supervisor_reason_to_give_up(const Supervisor *s);

static inline bool supervisor_may_go_on(const Supervisor *s) {
    return supervisor_reason_to_give_up(s) == SKIP_NONE;
}

/* Calls `handler` while `fd` is readable. The source has to go before the descriptor does. */
sd_event_source *supervisor_watch(Supervisor *s, int fd, sd_event_io_handler_t handler, void *userdata);
/* Calls `handler` once, after so long. Replaces what `source` held. */
void supervisor_call_later(Supervisor *s, sd_event_source **source, usec_t delay, sd_event_time_handler_t handler,
                           void *userdata);

/* Tells a waiting `crontimer run`. */
_printf_(2, 3) void supervisor_note(const Supervisor *s, const char *format, ...);
