crontimer(1) "crontimer @VERSION@"

# NAME

crontimer - preview, check, watch and control cron jobs

# SYNOPSIS

*crontimer* _COMMAND_ [_OPTIONS_] [_ARGUMENTS_]

# DESCRIPTION

The commands that look ahead, and the report of *migrate*, need no privilege and
no running systemd, and work beside any cron. With the others, root works on all
jobs and any other user on their own, through *crontimer-user.socket*, which
runs *crontimer-userd*(8) for each request.

A _slot_ is one of the times at which a job is due, and a _run_ is one execution
of its command.

_EXPR_
	A schedule in quotes, such as *"30 2 \* \* \*"*, perhaps with
	*CRON_TZ=*_ZONE_ before it. See *crontab*(5).

_JOB_
	A job's name, _FILE_*:*_LINE_, or any part of its name or command that no
	other job has.

_TIME_
	*2027-03-14T07:00:00Z*, a time with an offset, a local *2027-03-14 03:00*,
	today's *03:00*, *@*_SECONDS_, *now*, *today*, *yesterday*, *tomorrow*, or a
	span such as *-2h* or *+7d*.

_FILE_
	A crontab, or *-* for standard input.

# OPTIONS

*-h*, *--help*, *--version*
	Show the commands or one command's options; or the version.

All commands that only read take these:

*--json*
	Print JSON.

*--root* _DIR_
	Read the host's files below this directory.

*--dialect* *debian*|*cronie*
	Read crontabs as that cron does.

*--no-pager*
	Do not use a pager.

The commands that look ahead also take these:

*-f*, *--file* _FILE_
	Use a crontab's jobs in place of an _EXPR_.

*--format* *user*|*system*|*anacron*
	How to read files. By default their path tells, or else their content.

*--zone* _ZONE_
	Suppose that the host is in this time zone.

*--from* _TIME_
	Look ahead from this time, which is not itself included.

# LOOKING AHEAD

## next (EXPR | --file FILE)

Shows the next starts.

*-n*, *--count* _N_
	How many; by default 5.

*--each*
	Show so many of each job; by default 1.

## explain (EXPR | JOB | --file FILE [JOB])

Shows a schedule in words, its class, the timer that it becomes and why, and
what the next two clock changes do to it. For a job, it also shows the settings
of its service.

## check [FILE...]

Shows errors, and hints at likely mistakes, each with its place and a fix. With
no file, checks the whole host, or all that the caller can read and their own
crontab. It also names a drop-in that cannot work, or that belongs to no job.
Hints alone are no failure.

*--strict*
	Fail on hints too.

*--ignore* _ID_[,_ID_...]
	Leave out these hints.

## simulate (EXPR | --file FILE) --as SCHEDULER

Shows another scheduler's starts beside crontimer's, with lost and doubled runs
marked. By default it covers the next clock changes.

*--as* _SCHEDULER_
	*debian*, *cronie*, *busybox*, *systemd*, *kubernetes*, *github*,
	*eventbridge*, *quartz3*, *quartz4*, *hangfire*, *celery*, *cloud-scheduler*
	or *all*. May be repeated.

*--until* _TIME_, *-n*, *--count* _N_
	Show all starts up to this time, or the first _N_.

*--timeline*
	Show every row. In JSON, give the rows in place of the starts.

## export FILE... -o DIR

Writes timer and service pairs that need only systemd, and lists what each job
loses without crontimer.

*-o*, *--output* _DIR_
	Where to write them.

*--user*
	Write units for a user's own systemd.

*--owner* _USER_
	Run the jobs of a user crontab as this user.

*--force*
	Replace files that exist and differ.

## audit [TIMER...]

Says which starts the clock changes of the next two years will take from the
enabled timers that are not crontimer's, or from those named, and which they may
double. Exits with 1 if there are any. It asks *systemd-analyze*(1) what each
*OnCalendar=* means.

*--fix*
	Show drop-ins that add the lost starts, ask, write them and reload systemd.
	They need no crontimer, and deleting one undoes it. A drop-in that no longer
	fits its timer is replaced or removed. *--zone* and *--from* then need
	*--root*.

*-y*, *--yes*
	Do not ask.

*--user*
	Look at the timers of your own systemd.

# LOOKING BACK

## list [JOB]

Shows each job with its user, line, schedule, next start and last result.

Here and for *status*, *pause* and *resume*, _JOB_ may be a pattern such as
*'web-\*'*. It is matched against each job's name, with or without *cron-*, and
against the word in its *# name:* comment.

*-u*, *--user* _USER_
	Only the jobs that run as this user.

*--fleet*
	Show the jobs under *CRON_FLEET* from their database, with their hosts.

## history [JOB]

Shows runs and skips from the journal, with their slot, lateness, duration,
result, CPU time and memory. Without a job, it pictures the last 24 hours.

*-S*, *--since* _TIME_, *-U*, *--until* _TIME_
	Limit the span.

*--failed*
	Show only failures.

*-n*, *--count* _N_
	Show the last _N_; by default 20.

*-o*, *--output*
	Show what the last run printed, or the last _N_.

*--fleet*
	Show the runs of all hosts under *CRON_FLEET*, from their database.

## status [JOB]

Names missed, late, failed, stuck, overlapping, doubled, interrupted and vanished
jobs, lines that did not load, and timers that are stopped or masked, each with
what to do next.

*-u*, *--user* _USER_
	Only the jobs that run as this user.

*--prometheus*
	Print metrics for node_exporter's textfile collector, and exit with 0 even if
	there is a problem. *crontimer-metrics.timer*, if enabled, writes them.

*--write* _FILE_
	Replace this file with the metrics, in one step.

*--fleet*
	Name failures and dead winners on all hosts under *CRON_FLEET*, and hosts that
	are silent or disagree on a schedule.

# ACTING

## run JOB

Runs the job now, in its own service and under its overlap policy. It shows the
output, and exits with the job's status. No slot is used up, and nothing is
mailed. Interrupting it stops the run.

*--slot* _TIME_
	Repeat this past slot, with its run id and window.

## shell JOB [-- COMMAND...]

Opens the job's shell with the job's user, variables, directory, limits and
sandbox. With one word after *--*, that shell runs it as it would a line of the
crontab; several words are a program and its arguments. It exits with the
shell's status, and needs the same rights as *run*. It is no run of the job: it
waits for none, is in no history, and starts no *OnSuccess=*.

## backfill JOB

Runs the slots of a past range that were missed or failed, oldest first, each
with its own run id and window. It shows its progress, and exits with 0 if all
of them succeed. The work goes on if the terminal is closed. Ctrl-C lets no
further slot start. Nothing is mailed, and there is no check-in.

*--from* _TIME_, *--to* _TIME_
	The range, with both ends. By default it ends now.

*-a*, *--all*
	Also run the slots that succeeded.

*-j*, *--jobs* _N_
	Run up to _N_ slots at a time, if the job's runs may overlap. The limit is 64,
	or 8 for users other than root.

*-n*, *--dry-run*
	Only list the slots.

*--cancel*
	Let no further slot of the job's backfill start.

## pause (JOB... | --all)

Skips the job's slots, across edits and reboots, until the pause ends or the job
is resumed. A run that has started goes on.

*-a*, *--all*
	Pause the whole host; or, for a user other than root, their crontab.

*-u*, *--user* _USER_
	Pause the jobs that run as this user, or those of them that are named.

*--for* _SPAN_, *--until* _TIME_
	End the pause by itself. This shortens a job's earlier pause only if the job
	is named by itself.

*--reason* _TEXT_
	Have *status* show why. The job's user can read it.

*--fleet*
	Pause it on all hosts under *CRON_FLEET*.

## resume (JOB... | --all)

Lets the job start again from its next slot.

*-u*, *--user* _USER_
	Resume the jobs that run as this user, or those of them that are named.

*-a*, *--all*
	Undo *pause --all*.

*--fleet*
	Undo *pause --fleet*.

## notify --test JOB

Sends a test notice to each target in the job's *CRON_NOTIFY*, and shows how
each took it. For root it goes to the host's targets too, which
*crontimer-notify*(8) describes. It needs the same rights as *run*, and exits
with 1 if there is no target or one cannot be reached.

*--test*
	Must be given, since real notices go out by themselves.

## apply

Brings the timers in line with the crontabs, and returns when they are. Edits
have this done by themselves.

*--start*
	Also start the timers that were stopped, as *crontimer.service* does.

# SWITCHING

## migrate [PACKAGE...]

Finds the host's cron, and reports all that would differ, job by job.

*--from* *cron*|*cronie*|*systemd-cron*
	Compare with this cron, not the one found.

*--all*
	Also list the jobs that stay the same.

*--apply*, *--rollback*
	Switch to crontimer, or back. Both show their steps first, and can be
	repeated after an interruption. A _PACKAGE_ is a name or file to install in
	place of crontimer-cron, or of the old cron.

*--dry-run*
	Only show those steps.

*-y*, *--yes*
	Do not ask.

*--take-over*, *--hand-back*
	For the scripts of packages: before *crontimer.service* first starts, and
	before crontimer is removed.

# EXIT STATUS

0 if all is well, 1 if a problem was found or something failed, and 2 for a wrong
call. *run* exits with the job's status.

# ENVIRONMENT

*NO_COLOR*, *SYSTEMD_COLORS*
	Turn colour off; or, with a boolean, off or on.

*SYSTEMD_PAGER*, *PAGER*, *SYSTEMD_LESS*, *SYSTEMD_PAGERSECURE*
	The pager, and the options of *less*(1). It is less in its secure mode if
	*SYSTEMD_PAGERSECURE* is true; or, without that variable, under *sudo*(8) and
	in another user's login session.

*PATH*
	Where *check* looks for a command that is missing from a job's own path.

*COLUMNS*
	The width of the terminal.

*TZ* has no effect: times are in the host's zone, or in a job's own.

# SEE ALSO

*crontimer*(7), *crontab*(1), *crontab*(5)
