# The same as package-upgrade from the other releases, and on Debian 13 from all.
# crontimer: no
# timeout: 900
# tier: all
from harness import product
from harness.switching import upgrade_from
from harness.trial import Trial


def main(trial: Trial) -> None:
    upgrade_from(trial, product.OLDEST_RELEASE)
    upgrade_from(trial, product.RELEASE_0_3_0)
    if trial.guest.suite != "bookworm":
        upgrade_from(trial, product.RELEASE_0_2_0)
        upgrade_from(trial, product.RELEASE_0_4_0)
