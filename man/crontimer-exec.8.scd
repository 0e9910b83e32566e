crontimer-exec(8) "crontimer @VERSION@"

# NAME

crontimer-exec - start the shell of a cron job that has settings

# SYNOPSIS

*@PKGLIBEXECDIR@/crontimer-exec*

# DESCRIPTION

This is the main process in the service of a job that has settings, such as a
sandbox or a memory limit. To run a job by hand, use *crontimer run*.

It has the job's user and sandbox, and no privilege. It gets the command and the
variables from *crontimer-run*(8), to which systemd has connected its standard
input. It starts the shell, passes on the signals that are sent to it alone, and
stays until all processes of the run have ended.

# OPTIONS

*-h*, *--help*, *--version*
	Show the usage or the version.

# EXIT STATUS

0 if the job succeeded. Otherwise the job's own status; 128 and the number of
the signal that killed it; 124 after *CRON_TIMEOUT*, or 142 if the service has
*Restart=*; or 75 if there was no run for it.

A run that is stopped or replaced gives 0. If the service has *OnSuccess=*, it
gives 143 or 138 instead, so that an unfinished run starts nothing.

# SEE ALSO

*crontimer*(7), *crontimer-run*(8), *crontab*(5), *systemd.exec*(5)
