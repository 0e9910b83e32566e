crontimer(7) "crontimer @VERSION@"

# NAME

crontimer - cron jobs as systemd timers

# DESCRIPTION

crontimer takes the place of cron, and of anacron where that is not installed.
Each line of a crontab becomes a
timer and a service, and no daemon runs in between. Edits take effect by
themselves, without *systemctl daemon-reload*.

A job runs as under cron: the same command, user, environment, input and mail,
in the same minute. Clock changes neither lose nor double a run. A slot, which
is one scheduled start of one job, starts at most once, across edits, reloads,
reboots and power cuts. Every slot is in the journal, also those that were
skipped.

# NAMES

A job's units are *cron-*_ORIGIN_*-*_SLUG_*-*_HASH_, such as
*cron-certbot-renew-3f9a1c.timer*. The origin is the file's or the user's name;
in a user's, a dash becomes an underscore. The slug is the program that does the
work. With a *# name:* comment, the name is *cron-*_ORIGIN_*-*_NAME_.

Moving a line or changing its schedule keeps the name. Editing the command of a
job without such a comment renames it. Its history and any pause follow it, but
drop-ins do not, so give a name to a job that has one.

# WORKING WITH JOBS

*systemctl list-timers 'cron-\*'*
	The jobs and their next starts. An *@reboot* job has only a service.

*journalctl -u* _JOB_
	Its starts, ends and skips, and its output.

*systemctl start* _JOB_
	Runs it now. The run is recorded as manual, and uses up no slot. If another
	unit's *OnSuccess=* or *OnFailure=* names the job, the run is recorded as
	chained, and does not start while the job is paused.

*systemctl stop* _JOB_
	Ends its runs with all their processes, but not what earlier runs left in the
	background.

*systemctl stop* _JOB_*.timer*
	No slot starts until the timer or cron is started, or the machine boots.
	*crontimer pause* lasts longer.

*systemctl edit* _JOB_
	Adds settings such as *MemoryMax=* or *OnFailure=*.

*systemctl --failed*
	Shows the jobs whose last run failed. They start again at their next slot.

A timer cannot start a service that is active. So a run that is still going at
its next slot moves to a scope named after the job, as do the processes that a
run leaves in the background.

A job with settings, from a drop-in or its crontab, never leaves its service, so
they hold for all its processes to the end. Its timer starts
*crontimer@*_JOB_*.service*, which starts the job's service for each real run. If
that is still in use, the run gets a copy of it, _JOB_*:*_N_*.service*.

# UNITS

*crontimer.service*
	While it is stopped or masked no slot starts, and running jobs go on. A mask
	holds at once, and across boots. Restarting it starts no job and stops none.

*cron.service*, *crond.service*
	Two names of a unit without a process, which starts and stops together with
	*crontimer.service*. Its drop-ins act as they did under cron: jobs wait for
	what it waits for, and inherit its limits, priorities and sandbox.

*system-cron.slice*
	Holds all jobs. Limits on it hold for them together.

*system-cron-*_USER_*.slice*
	Holds one user's jobs, inside that. *systemd-escape*(1) gives the form of a
	name with a dash. From the 26th on, a user's jobs are in numbered slices inside
	this one, which systemd handles faster. Of a job with settings only the
	supervisor is.

*crontimer-turn.service*
	Where a user has more than twelve jobs in one minute, the rest wait for this
	until all users' first ones have started, or for two seconds.

*crontimer-watch.path*, *crontimer-reloaded.path*, *crontimer-refresh.timer*
	Notice new scripts and settings, reloads, steps of the clock, a new time zone and new tzdata.

*crontimer-watch-crontabs.path*, *crontimer-poll.timer*
	The first watches the crontabs while they are on a local disk. The second
	looks at them each minute, but only while one is behind a symbolic link,
	remote, unreadable or being written.

*crontimer-changed.timer*, *crontimer-changed.service*, *crontimer-apply.service*
	Run *crontimer apply* after each of those. The first two have no process;
	they make the third start afresh.

*crontimer-retry.timer*
	Runs it again 30 seconds after a failure, such as a full disk.

*crontimer-crontab.socket*, *crontimer-user.socket*
	Serve *crontab*(1) and *crontimer*(1) for users other than root, so that
	neither needs a set-id bit.

*crontimer-notify.path*, *crontimer-notify.service*
	Send the notices about jobs that are in trouble. See *crontimer-notify*(8).

*crontimer-metrics.timer*
	If enabled, writes the metrics of *crontimer status* for Prometheus.

# PRIVACY

Everyone can read units. Of a crontab that others cannot read, a unit holds only
the path, the schedule and the job's name. A job's output in the journal can be
read by its user, and by the groups that may read the whole journal. Those also
see each command that starts, as under cron.

# FILES

_/etc/pam.d/cron_, _/etc/pam.d/crond_
	The account checks, limits and environment of jobs.

_/etc/pam.d/crontimer_
	Takes the place of that file if it is missing, or if this one is edited.

_/etc/rsyslog.d/00-crontimer.conf_
	Keeps the output of jobs from rsyslog's files and from log servers.

_/var/lib/crontimer/_
	The pauses, and for each job a ledger of the slots that are used up.

_/run/crontimer/_
	The jobs as they are scheduled.

# SEE ALSO

*crontimer*(1), *crontab*(1), *crontab*(5), *crontimer-generator*(8),
*crontimer-apply*(8), *crontimer-run*(8), *crontimer-userd*(8),
*systemd.timer*(5)
