crontimer-apply(8) "crontimer @VERSION@"

# NAME

crontimer-apply - bring the timers in line with the crontabs

# SYNOPSIS

*@PKGLIBEXECDIR@/crontimer-apply* [*--start*]

# DESCRIPTION

systemd runs this when _crontimer.service_ starts, and after each edit of a
crontab, reload of systemd, or change of the clock. To run it by hand, use
*crontimer apply*.

It reads the crontabs, replaces the timers and services that differ from them,
and starts the jobs that no timer will: those of *@reboot*, and those that have
a run to make up.

# OPTIONS

*--start*
	Also start the timers that are stopped.

*-h*, *--help*, *--version*
	Show the usage or the version.

# EXIT STATUS

0 if all is in line, and 1 otherwise. It is then tried again.

# SEE ALSO

*crontimer*(7), *crontimer*(1), *crontimer-generator*(8)
