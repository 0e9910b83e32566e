crontimer-ping(8) "crontimer @VERSION@"

# NAME

crontimer-ping - report a cron job's start and end to a monitoring service

# SYNOPSIS

*@PKGLIBEXECDIR@/crontimer-ping* _USUAL-SECONDS_

# DESCRIPTION

*crontimer-run*(8) starts this beside each run of a job with *CRON_PING*, as the
job's user and with its environment. It tells Healthchecks or CronRadar of the
start, and of the success or failure. Each request gives up after 5 seconds. The
job never waits for it, and a failure only goes to the journal.

# ENVIRONMENT

*CRON_PING*, *CRON_GRACE*, *CRONRADAR_API_KEY*
	See *crontab*(5).

*https_proxy* and the like, *CURL_CA_BUNDLE*, *SSL_CERT_FILE*, *SSL_CERT_DIR*
	As for *curl*(1).

# SEE ALSO

*crontab*(5), *crontimer*(7)
