crontimer-userd(8) "crontimer @VERSION@"

# NAME

crontimer-userd - answer a plain user's request about their own cron jobs

# SYNOPSIS

*crontimer-user.socket*++
*@PKGLIBEXECDIR@/crontimer-userd*

# DESCRIPTION

This is the privileged part of *crontimer*(1). The socket starts it when a user
other than root runs *list*, *status*, *history*, *run*, *pause*, *resume* or
*notify*. It answers that one request and exits.

The kernel tells it who is calling. A user sees the jobs that run as them, and
can run, pause or resume only those in their own crontab. Each user may have four
requests under way at once.

# SEE ALSO

*crontimer*(1), *crontimer*(7)
