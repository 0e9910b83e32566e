"""The long campaigns and the measurements. CI runs a short share in tests/cli/test_fleet.py."""

import argparse
import signal
import sys

from fleet import campaign, checker, contestants, measure


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/fleet/run", description=__doc__)
    parser.add_argument("what", choices=["crontimer", "quartz", "measure"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--without", action="append", default=[], choices=campaign.SHARES)
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    if options.what == "measure":
        measure.run()
        return 0

    contestant: contestants.Contestant = contestants.Crontimer()
    if options.what == "quartz":
        contestant = contestants.Quartz()
    kinds = [kind for kind in campaign.SHARES if kind not in options.without]
    evidence = campaign.run(contestant, options.seed, options.faults, kinds)
    judgement = checker.judge(evidence)
    for what, count in sorted(judgement.counts.items()):
        print(f"{count:6} {what}")
    for violation in judgement.violations[:20]:
        print(violation)
    return 1 if judgement.violations else 0


if __name__ == "__main__":
    sys.exit(main())
