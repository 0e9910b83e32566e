crontimer-errand(8) "crontimer @VERSION@"

# NAME

crontimer-errand - run a crontab's own program for a notice, as the job's user

# SYNOPSIS

*@PKGLIBEXECDIR@/crontimer-errand* _JOB_

# DESCRIPTION

*crontimer-notify*(8) starts this when a job's *CRON_NOTIFY* names a program. It
opens a PAM session as the job would, becomes the job's user, and has
*crontimer-ping*(8) run the program with the job's environment. So a user whose
jobs PAM refuses cannot have a program run in their place.

# SEE ALSO

*crontab*(5), *crontimer-notify*(8), *crontimer-run*(8)
