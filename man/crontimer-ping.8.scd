crontimer-ping(8) "crontimer @VERSION@"

# NAME

crontimer-ping - send a cron job's check-ins, or a notice about it

# SYNOPSIS

*@PKGLIBEXECDIR@/crontimer-ping* _USUAL-SECONDS_++
*@PKGLIBEXECDIR@/crontimer-ping* *--notice*

# DESCRIPTION

*crontimer-run*(8) starts this beside each run of a job with *CRON_PING*, as the
job's user and with its environment. It tells Healthchecks or CronRadar of the
start, and of the success or failure. Each request gives up after 5 seconds. The
job never waits for it, and a failure only goes to the journal.

With *--notice*, it takes one notice to one target for *crontimer-notify*(8), and
reads both from its standard input. A request gives up after 15 seconds, and a
program is killed after 30.

# ENVIRONMENT

*CRON_PING*, *CRON_GRACE*, *CRONRADAR_API_KEY*
	See *crontab*(5).

*https_proxy* and the like, *CURL_CA_BUNDLE*, *SSL_CERT_FILE*, *SSL_CERT_DIR*
	As for *curl*(1).

# SEE ALSO

*crontab*(5), *crontimer*(7), *crontimer-notify*(8)
