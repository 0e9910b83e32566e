crontab(5) "crontimer @VERSION@"

# NAME

crontab - tables of jobs to run on a schedule

# DESCRIPTION

A line of a crontab is a job, a variable, a comment or blank. A comment starts
with *#* as the first character that is not blank; anywhere else, *#* is text.

```
MAILTO=ops@example.org
# minute hour day month weekday  command
30 2 * * *       /usr/local/bin/backup
*/15 9-17 * * mon-fri  ./poll
```

A _slot_ is one of the times at which a job is due, and a _run_ is one execution
of its command.

Users install their tables with *crontab*(1). In _/etc/crontab_ and in
_/etc/cron.d_, the name of the user stands between the schedule and the command.

A bad line is reported in the journal and by *crontimer check*, and the other
lines run. Files may have CRLF line ends, a byte order mark, UTF-16 after such a
mark, bytes of any legacy encoding, no-break spaces between fields, and no final
newline.

Where Debian's cron and cronie differ, the _dialect_ that crontimer was built
with decides. Each distribution's package follows its own cron.

# SCHEDULES

[- *Field*
:- *Values*
|[ minute
:[ 0-59
|  hour
:  0-23
|  day of month
:  1-31
|  month
:  1-12, or jan-dec
|  day of week
:  0-7, or sun-sat; 0 and 7 are Sunday

A field is a list, with commas, of these:

_N_, _A_*-*_B_, \*
	A value, a range, or every value. Names may be written in full and in any
	case. A range does not wrap around, but may end on Sunday: *fri-sun*.

_A_*-*_B_*/*_S_, \**/*_S_
	The values _S_ apart, from the start of the range.

_A_*~*_B_
	One value from the range, the same for a job on one machine each time.
	Either end may be left out.

The day of month also takes these, and the day of week the last one:

*L*, *L-*_N_
	The last day of the month, or the day _N_ days before it.

_N_*W*, *LW*, *L-*_N_*W*
	The day from Monday to Friday that is nearest to that day, and in the same
	month. A month that lacks the day has no start.

_DAY_*L*
	The last such day of the week in the month, as in *5L* or *friL*.

If both day fields are restricted, a date needs to match only one. If either
starts with \*, or the day of week with *+*, it must match both: *1-7 \* +fri* is
the first Friday. A schedule that can never fire is an error.

Debian's cron and cronie refuse *L*, *W* and *+*. Debian's reads *5#3* as every
Friday, and so does that dialect; write *15-21 \* +fri* for the third.

In place of the five fields:

*@hourly*, *@daily*, *@midnight*, *@weekly*, *@monthly*, *@yearly*, *@annually*
	At the start of each such period. A week starts on Sunday.

*@minutely*, *@quarterly*, *@semi-annually*, *@semiannually*, *@bi-annually*, *@biannually*
	Likewise, as in systemd-cron.

*@reboot*, *@boot*
	Once at each boot; never when a crontab or crontimer is installed.

*@every* _SPAN_
	At each multiple of the span since 1970 in UTC, as in *@every 90m*. Clock
	changes, reboots and manual runs do not move it.

*@*_SECONDS_
	So long after the last run ended, as in FreeBSD.

A *-* before the schedule lowers the job's routine journal records to the
debug level.

# CLOCK CHANGES

No run is lost or doubled when a zone's offset changes. The first rule that fits
a job applies:

The hour field covers all 24 hours
	The job runs whenever the wall clock shows a matching time: in both passes
	of a repeated hour, and with nothing extra for a skipped one.

The minute field starts with \* and matches several minutes
	It runs in both passes. Its times in a skipped hour become one run, at the
	change.

Any other job
	It runs in the first pass only. Its times in a skipped hour become one run,
	at the change.

# COMMANDS

The rest of the line is run by *$SHELL -c* as the job's user, in *$HOME*. The
first *%* ends the command, inside quotes too; what follows is its standard
input, with each further *%* as a newline. Write *\\%* for a percent sign. In the
Debian dialect, *\\\\* in the command becomes one backslash.

Output goes to the journal, and is mailed. With *-n* before the command, it is
mailed only if the job fails.

A command that stops at its own leading test, as *[ -x prog ] && prog* may, has
had nothing to do. Its result is *idle*, which is neither a failure nor a
success.

A comment *# name:* _NAME_ or *#Ansible:* _NAME_ above a job gives it that name.

# SETTINGS

A comment *# crontimer:* _KEY_*=*_VALUE_ gives the next job a setting of its
systemd service, such as a limit or a sandbox. Write one on each line. The keys
are those of *systemd.exec*(5), *systemd.resource-control*(5),
*systemd.service*(5), *systemd.kill*(5) and *systemd.unit*(5).

```
# crontimer: MemoryMax=1G
# crontimer: PrivateTmp=yes
30 2 * * *       /usr/local/bin/backup
```

A setting holds for every process of every run. A drop-in for the job's service
is read after it, and so wins.

A setting that is mistyped, refused or too new for the host's systemd is an
error, and its job is not scheduled. To switch a setting off, write *# #* in
place of its *#*.

Anyone can read a service's settings. So a crontab that not everyone can read
may not hold *Environment=*, *SetCredential=*, or arguments to *ExecStartPre=*
and the like.

In the crontab of a user other than root, only these are allowed:

*MemoryMax=*, *MemoryHigh=*, *MemorySwapMax=*, *CPUQuota=*, *RuntimeMaxSec=*
	Any limit.

*CPUWeight=*, *IOWeight=*, *TasksMax=*
	Weights of up to 100, which is the default, and up to 512 tasks.

*Nice=*, *OOMScoreAdjust=*, *CPUSchedulingPolicy=*, *IOSchedulingClass=*
	Numbers above 0, and *idle*; also *batch* for the CPU.

*ConditionACPower=*, *NoNewPrivileges=yes*
	The first skips runs on battery. The second keeps the job from gaining
	rights through programs such as *sudo*(8), and comes with each of those below.

*ProtectSystem=*, *ProtectHome=*, *IPAddressDeny=*
	Any value that restricts.

*PrivateTmp=*, *PrivateDevices=*, *PrivateNetwork=*, *RestrictNamespaces=*, *RestrictRealtime=*, *RestrictSUIDSGID=*, *LockPersonality=*, *MemoryDenyWriteExecute=*
	Only *yes*.

# VARIABLES

_NAME_*=*_value_ holds for the lines below it, and goes into their environment.
The value may be quoted as a whole. Nothing in it is expanded. An empty value
gives an option its default back.

A _SPAN_ is a number of seconds, or is written as in *90s*, *15m*, *1h30m*,
*2d* or *1w*.

## As in cron

*SHELL*, *HOME*, *PATH*
	By default _/bin/sh_, the user's home, and _/usr/bin:/bin_, to which the
	cronie dialect adds _/usr/sbin:/sbin_.

*MAILTO*, *MAILFROM*
	Who gets the output, with commas and no blanks between addresses, and who it
	is from. By default the job's user gets it. If *MAILTO* is empty, nobody does.

*CONTENT_TYPE*, *CONTENT_TRANSFER_ENCODING*
	Replace these headers of the mail.

*CRON_TZ*
	The time zone of the schedules, such as *Europe/Berlin*. Jobs under an
	unknown zone are not scheduled. *TZ* reaches the job, and moves no schedule.

*RANDOM_DELAY*
	Starts each job up to so many minutes later, always by the same amount on
	one machine. A job that runs only on some days is not moved past midnight.

## Run policies

*CRON_OVERLAP*
	What happens when a slot comes while an earlier run goes on. *allow*, the
	default, starts another. *wait* starts the newest slot when that run ends.
	*skip* drops the slot. *replace* ends the run and starts the new one.

*CRON_SUCCESS*
	Further exit codes that count as success, as in *1,24*.

*CRON_LOCK*=_NAME_[*:*_N_]
	Of one user's jobs with this name, at most _N_ run at once; by default, one.
	The others wait in order. The name starts with a letter.

*CRON_DEADLINE*=_SPAN_
	How late a slot may still start.

*CRON_TIMEOUT*=_SPAN_
	How long a run may last, with all its tries.

*CRON_RETRIES*, *CRON_RETRY_DELAY*=_SPAN_
	Up to 100 further tries after a failure. The delay, 10 seconds by default,
	doubles each time, up to an hour.

*PERSISTENT*
	With *yes*, one run makes up for the slots that were missed while the machine
	was down. With *auto*, only for schedules that start with *@*. With *all*, each
	missed slot gets its own run, oldest first, up to the last 1000.

*CRON_EXCEPT*=_FILE_
	Skips the slots on the dates in that file, in the job's zone. It has one on a
	line, such as *2027-12-25*, *Dec 25* or *2027-08-02..2027-08-13*. The path
	starts with */* or *~/*. The file is read at each start with the rights of the
	job's user; if that fails, the job runs, and *crontimer status* says so.

*CRON_FLEET*=_CONNINFO_
	Each slot runs on just one of the hosts that name this PostgreSQL database, as
	in *postgresql://cron@db/ops* or *service=ops*. The job needs a *# name:*, and
	cannot use *~*, *@reboot* or *@300*. Jobs do not get this variable, and those
	under a bad value are not scheduled. See *crontimer-fleet*(8).

*CRON_PING*
	A URL at Healthchecks or CronRadar, which is told of each start and end.
	CronRadar's key goes into *CRONRADAR_API_KEY*.

*CRON_NOTIFY*=_TARGET_...
	Who gets a notice when a job's trouble begins, once a day while it lasts, and
	when it ends. Up to 8 targets, with blanks between them: a program's full path
	or a URL, which get JSON, or a URL after *ntfy+*, *slack+* or *discord+*. Any
	other value leaves it a plain variable. See *crontimer-notify*(8).

*CRON_NOTIFY_OUTPUT*
	With *yes*, a notice to a URL has the command and the end of the output too.

*CRON_GRACE*=_SPAN_
	How late or long a run may be before it counts as a problem.

## As in systemd-cron

*BATCH*
	With *yes*, jobs get only idle CPU and disk time.

*DELAY*
	Minutes after a boot before an *@reboot* job, or a run that makes up for
	downtime, starts. Also the minute of *@hourly* and rarer nicknames.

*START_HOURS_RANGE*=_A_*-*_B_
	_A_ is the hour of *@daily* and rarer nicknames. In an anacrontab, jobs start
	only from hour _A_ until hour _B_ begins.

*CRON_MAIL_SUCCESS*
	Whether a run that succeeds is mailed: *never*, *always*, *nonempty*, or
	*inherit* for what _/etc/crontab_ says. Once it is set, failures always are.

*CRON_MAIL_FORMAT*
	*normal* adds the result to the mail; *nometadata*, the default, does not.

*CRON_INHERIT_VARIABLES*
	In _/etc/crontab_: the names of its variables that hold for all crontabs.

*SENDMAIL*
	The path of a mailer to use in place of _/usr/sbin/sendmail_.

A value that *BATCH*, *CRON_LOCK*, *DELAY*, *PERSISTENT* or *RANDOM_DELAY* does
not take is no error, since a crontab may use such a name for its own ends.

## Given to each job

Times are in UTC, as in *2027-03-14T07:00:00Z*.

*CRONTIMER_JOB*
	The job's name.

*CRONTIMER_RUN_ID*
	The job and its slot. It is the same on a retry, and on every host with
	that line.

*CRONTIMER_WINDOW_START*, *CRONTIMER_WINDOW_END*
	The slot before, and this one.

*CRONTIMER_FENCE*
	Under *CRON_FLEET*, a number that rises with each run of the job on any host.

*CRONTIMER_LAST_SUCCESS*
	The last slot that succeeded, or empty.

# ANACRONTAB

Unless anacron is installed, _/etc/anacrontab_ is read too. A job there is

	_PERIOD_ _DELAY_ _IDENTIFIER_ _COMMAND_

where the period is a number of days, *@daily*, *@weekly*, *@monthly* or
*@yearly*, and the delay is in minutes. It runs as root once its stamp in
_/var/spool/anacron_ is a period old. A backslash continues a line; quotes and
*%* are plain text. *PREFERRED_HOUR* sets the hour at which jobs start on a
machine that is on, and *NO_MAIL_OUTPUT* turns mail off.

# FILES

_/etc/crontab_, _/etc/cron.d/_
	Must be root's, writable by nobody else, and have no other hard link. In the
	Debian dialect a name in _cron.d_ holds only letters, digits, \_ and -. In
	the cronie dialect a file must not be executable, or be named like a backup.

_@SPOOL_DIR@/_
	Users' tables, each named after its user and owned by that user or root.

# LIMITS

[- *Of one file*
:- *Limit*
|[ size
:[ 4 MiB
|  length of a line
:  120 KiB
|  jobs
:  10,000; for a user other than root, 1000
|  lines with a job, variable or setting
:  for a user other than root, 10,000
|  starts in one minute
:  for a user other than root, 600
|  variables
:  1000, and 256 KiB at any line
|  variables, summed over its jobs
:  16 MiB
|  settings of one job
:  100, of 2 KiB each

A larger file is not read. A longer line is dropped, and so is a job with more
settings. At any other limit the file is not read from that line on. Other files are not affected.

# SEE ALSO

*crontab*(1), *crontimer*(1), *crontimer*(7)
