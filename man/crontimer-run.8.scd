crontimer-run(8) "crontimer @VERSION@"

# NAME

crontimer-run - decide whether a cron job is due, and run it

# SYNOPSIS

*@PKGLIBEXECDIR@/crontimer-run* [*--beside*|*--like-cron*] _JOB_++
*@PKGLIBEXECDIR@/crontimer-run* *--give-way*

# DESCRIPTION

This is what each job's timer starts. To run a job by hand, use
*crontimer run*.

It finds the slot, or scheduled time, that is due. Before anything starts, it
notes that slot as used in the job's ledger, a file on disk. It applies
the overlap policy, opens a PAM session, and runs
the command as the job's user. Each start, end and skip goes to the journal, and
the output to the journal and the mailer.

# OPTIONS

*--beside*
	The job has settings. Its command runs in its own service, under
	*crontimer-exec*(8), and this program in *crontimer@*_JOB_*.service*.

*--like-cron*
	Ignore the job's settings, as cron does. A rollback uses this.

*--give-way*
	Only wait, for two seconds at most, until no run is being started. This is
	what *crontimer-turn.service* does.

*-h*, *--help*, *--version*
	Show the usage or the version.

# EXIT STATUS

0 if the job succeeded, or was skipped, stopped or replaced. Otherwise the job's
own status; 128 and the number of the signal that killed it; 124 after
*CRON_TIMEOUT*; or 75 if its user was refused.

# SEE ALSO

*crontimer*(7), *crontimer*(1), *crontab*(5), *pam*(8)
