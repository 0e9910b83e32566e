"""What the checker knows of the jobs in guest.sh."""

# The job with PERSISTENT=all, its CRON_DEADLINE, and how long it runs.
EACH = "each"
EACH_DEADLINE = 45 * 60
EACH_DURATION = 3
# These share one CRON_LOCK.
LOCKED = ("locked-a", "locked-b", "locked-confined")
LONGEST_WAIT = 300

# "edited" has these slots under both of its schedules.
PERIODS = {"fixed": 60, "edited": 120, "slow": 120, "slow-confined": 180, "persistent": 180, "persistent-confined": 300}
PERIODS |= {EACH: 600} | dict.fromkeys(LOCKED, 300)
# How long the jobs run that note their end.
DURATIONS = {"slow": 150, "slow-confined": 200} | dict.fromkeys(LOCKED, 65)


def lock_room(boot: int) -> int:
    return 1 + boot % 2
