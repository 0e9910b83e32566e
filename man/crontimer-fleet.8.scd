crontimer-fleet(8) "crontimer @VERSION@"

# NAME

crontimer-fleet - run each slot of a cron job on one of several hosts

# SYNOPSIS

*@PKGLIBEXECDIR@/crontimer-fleet claim* _HOST_ _TRIGGER_ _SLOT_ _LATENESS_

*@PKGLIBEXECDIR@/crontimer-fleet ask*

# DESCRIPTION

*crontimer-run*(8) starts this before each run of a job with *CRON_FLEET*, as
the job's user. It claims the slot in the PostgreSQL database that the variable
names. If it wins, it renews a lease while the job runs, and records the result.
Without it, such a job does not run.

*crontimer*(1) starts it for the commands with *--fleet*.

It makes its tables at first use, in the schema *crontimer*.

# ENVIRONMENT

*PGHOST*, *PGSERVICEFILE*, *PGSSLMODE* and the like
	As for *psql*(1), if the crontab sets them.

# FILES

_~/.pgpass_, _~/.pg_service.conf_
	Those of the job's user.

_/usr/share/crontimer/fleet.sql_
	The tables, for a database in which the jobs' role may not make them.

# SEE ALSO

*crontab*(5), *crontimer*(7)
