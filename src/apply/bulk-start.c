/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <fcntl.h>
#include <unistd.h>

#include "apply/bulk-start.h"
#include "base/fs.h"
#include "crontab/names.h"

#define TARGET "crontimer-new-timers.target"
/* Enough for PID 1 to begin with the jobs. It takes no new client until it is through. */
#define HEAD_START (100 * USEC_PER_MSEC)

void bulk_start(Manager *manager, int unit_directory, char *const *units, size_t n, Map *running) {
    _cleanup_(buffer_done) Buffer text = {};

    /* It must not stay, or PID 1 would keep the timers loaded, and each edit would need a reload. */
    buffer_puts(&text, "[Unit]\nDescription=New cron timers\nDefaultDependencies=no\nConflicts=shutdown.target\n"
                       "StopWhenUnneeded=yes\nWants=");
    FOREACH_ARRAY(unit, units, n) {
        /* A line may have no more than 1 MiB. */
        buffer_puts(&text, (unit - units) % 1000 == 999 ? "\nWants=" : " ");
        buffer_puts(&text, *unit);
    }
    buffer_putc(&text, '\n');

    if (replace_file_at(unit_directory, TARGET, &text, 0644, /* durable= */ false) < 0)
        return;

    int r = manager_forget_unit_files() ?: manager_start_unheard(manager, TARGET, HEAD_START);
    (void)unlinkat(unit_directory, TARGET, 0);
    if (r >= 0)
        (void)manager_list_units(manager, "active", JOB_NAME_PREFIX "*.timer", running);
}
