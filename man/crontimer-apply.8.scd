crontimer-apply(8) "crontimer @VERSION@"

# NAME

crontimer-apply - bring the timers in line with the crontabs

# SYNOPSIS

*@PKGLIBEXECDIR@/crontimer-apply* [*--start*|*--changed*|*--poll*]

# DESCRIPTION

systemd runs this when _crontimer.service_ starts, and after each edit of a
crontab, reload of systemd, or change of the clock. To run it by hand, use
*crontimer apply*.

It reads the crontabs, replaces the timers and services that differ from them,
and starts the jobs that no timer will: those of *@reboot*, and those that have
a run to make up.

A crontab that is still open for writing, cannot be read, or does not answer
within three seconds counts with the text that it last had in this boot.

# OPTIONS

*--start*
	Also start the timers that are stopped.

*--changed*
	Take the jobs and their units to be as this program left them, unless systemd
	has been reloaded since. _crontimer-apply.service_ does so, to keep edits
	quick.

*--poll*
	Only look whether a crontab has changed, and if so have systemd run this
	program. _crontimer-poll.service_ does so after a mount over the crontabs,
	and each minute while one of them cannot be watched.

*-h*, *--help*, *--version*
	Show the usage or the version.

# EXIT STATUS

0 if all is in line, and 1 otherwise. It is then tried again.

# SEE ALSO

*crontimer*(7), *crontimer*(1), *crontimer-generator*(8)
