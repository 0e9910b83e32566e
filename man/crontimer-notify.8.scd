crontimer-notify(8) "crontimer @VERSION@"

# NAME

crontimer-notify - send the notices about cron jobs that are in trouble

# SYNOPSIS

*crontimer-notify.path*, *crontimer-notify.service*++
*@PKGLIBEXECDIR@/crontimer-notify*

# DESCRIPTION

A notice tells that a job has begun to fail, has missed a run or is stuck, or
that it has recovered. It goes to the targets in the job's *CRON_NOTIFY*, which
*crontab*(5) describes, and to those of the host.

The job only puts the notice into a queue, which *crontimer-notify.path*
watches. This program then runs until the queue is empty. It has no network
itself: for each try it starts a service named *crontimer-send-*_ID_, in which
*crontimer-ping*(8) does the sending.

A try that fails is repeated after 15 seconds, and then at twice the distance,
up to 15 minutes. Restarting *crontimer-notify.service* has all tried again at
once. A notice is kept for a week, also across boots, and at most 200 are kept
for each user. *crontimer status* reports those that have waited five minutes.

# FILES

_/etc/crontimer-notify.conf_
	The host's targets, which get the notices of all jobs. It holds variables as
	a crontab does: *CRON_NOTIFY*, and perhaps *CRON_NOTIFY_OUTPUT* and those of
	*crontimer-ping*(8). It counts only if it belongs to root, and others can
	neither read it nor write to it. An edit holds from the next try on.

_/run/crontimer/notices/_, _/var/lib/crontimer/notices/_
	The queue, and its copy for the next boot. They hold no target, command or
	output. Deleting a file from the first drops that notice.

# SEE ALSO

*crontimer*(1), *crontab*(5), *crontimer*(7), *crontimer-errand*(8),
*crontimer-ping*(8)
