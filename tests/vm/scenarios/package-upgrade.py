# Each of the last two releases takes over from cron and is upgraded under running jobs, and the new version goes back.
# crontimer: no
# suites: bookworm
# timeout: 900
from harness import product
from harness.switching import upgrade_from
from harness.trial import Trial


def main(trial: Trial) -> None:
    upgrade_from(trial, product.RELEASE_0_2_0)
    upgrade_from(trial, product.RELEASE_0_3_0)
