/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The old cron's running jobs, which must outlast the switch. */

/* systemd-cron's are oneshot services, which PID 1 kills when their files are gone. This gives each a file that counts
 * only while the generated one is missing, and that goes when the job ends. */
void orphans_adopt(void);
/* Removes the files of jobs that ended before they needed them. */
void orphans_release(void);

/* Moves what is left in a stopped service to a scope. Otherwise our cron.service would get the old daemon's cgroup
 * along with its name, and the daemon could not be started again while any of those processes lives. */
void orphans_rehouse(const char *unit);
