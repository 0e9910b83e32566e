# 0.2.0 and the last release each take over from cron and are upgraded under running jobs; the new version goes back.
# crontimer: no
# suites: bookworm
# timeout: 900
from harness import product
from harness.switching import upgrade_from
from harness.trial import Trial


def main(trial: Trial) -> None:
    upgrade_from(trial, product.RELEASE_0_2_0)
    upgrade_from(trial, product.RELEASE_0_4_0)
