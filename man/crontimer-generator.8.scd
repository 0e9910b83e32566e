crontimer-generator(8) "crontimer @VERSION@"

# NAME

crontimer-generator - write a timer and a service for each cron job

# SYNOPSIS

*crontimer-generator* [_OPTIONS_] _DIR_ [_EARLY-DIR_ _LATE-DIR_]

# DESCRIPTION

systemd runs this at boot and at each reload. It reads all crontabs and writes
their units into _DIR_. It looks up no user, waits at most a second for a file,
and ends after four. *crontimer apply* then adds what is missing, such as the
jobs of a _/var_ that was mounted later, starts the timers, and reports bad
lines.

# OPTIONS

*--root* _DIR_
	Read the host's files below this directory. Files of its owner count as
	root's.

*--dialect* *debian*|*cronie*
	Read crontabs as that cron does.

*--now* _TIME_
	Write the dated lines as at this time, such as *2027-03-14T07:00:00Z*.

*-h*, *--help*, *--version*
	Show the usage or the version.

# EXIT STATUS

0, also if lines were bad; 1 if a file could not be read or written; 2 for a
wrong call.

# SEE ALSO

*crontimer*(7), *crontab*(5), *systemd.generator*(7)
