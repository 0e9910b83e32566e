# The same as package-upgrade from the oldest release, and on Debian 13 from the last two as well.
# crontimer: no
# timeout: 900
# tier: all
from harness import product
from harness.switching import upgrade_from
from harness.trial import Trial


def main(trial: Trial) -> None:
    upgrade_from(trial, product.OLDEST_RELEASE)
    if trial.guest.suite != "bookworm":
        upgrade_from(trial, product.RELEASE_0_2_0)
        upgrade_from(trial, product.RELEASE_0_3_0)
