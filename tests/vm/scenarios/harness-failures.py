# The harness itself: faults in a scenario are noticed, and a power cut comes at the host's chosen instant.
# crontimer: no
# suites: bookworm

from datetime import timedelta

from harness.host import VM_DIR, HarnessError
from harness.trial import Trial

HELPERS = """
tick() { while probe tick; do sleep 1; done; }
crash() { sh -c 'kill -SEGV $$'; }
without_logs() {
    mount -t tmpfs none /var/log
    mkdir /var/log/journal
}
"""
SOUND = (
    "check_exit refusal 1 false",
    'check_equal refusal "$(exits 3 sh -c "echo no; exit 3")" no',
    'check_equal none "$(echo a | matching -c b)" 0',
    'check_equal silence "$(true)" ""',
    'check_equal handled "$(false || echo handled)" handled',
    "check_lacks absent abc 'x|y'",
    "check_count never 0",
    "check_starts never",
)
FAULTY = (
    "check false false",
    "check_equal unequal 1 2",
    "check_starts never 2027-06-01T12:00:00Z",
    "wait_for 5 never false",
    "chek_equal misspelt 1 1",
    "check_exit success 1 true",
    "check_exit crash 1 crash",
    "check_exit missing 1 no-such-command",
    "exits 1 crash",
    "exits 1 true",
    'check_equal silence "$(crash)" ""',
    'check_equal silence "$(</missing)" ""',
    'check_equal silence "$(crash && echo more)" ""',
    'check_equal output "$(echo right; crash)" right',
    'check_equal first "$(crash; echo right)" right',
    'check_equal lines "$(crash | wc -l)" 0',
    'check_equal matches "$(crash | matching -c a)" 0',
    'check_equal matches "$(matching a /missing | wc -l)" 0',
    'check argument test -z "$(crash)"',
    "check_exit input 1 grep a <(crash)",
    'check_contains anything abc ""',
    "check_lacks present abc 'x|b'",
    "check_lacks nothing '' a",
    "check_lacks malformed abc '('",
    "without_logs; check_starts never",
    "check_count never 0",
    'check_equal starts "$(starts never | wc -l)" 0',
    "check_records never ''",
)
# A failed check of this name comes before each faulty line, to show which line a failure came from.
MARK = "next line"


def script() -> str:
    lines = (*SOUND, *(f"not_ok '{MARK}'\n{line}" for line in FAULTY), "exit")
    return (VM_DIR / "common/records.sh").read_text() + HELPERS + "faulty() {\n" + "\n".join(lines) + "\n}\n"


def main(trial: Trial) -> None:
    disk = trial.disk(script())
    instant = trial.header.clock + timedelta(seconds=30, milliseconds=250)
    boot = trial.boot(disk, "tick", cut_at=instant)
    trial.check(
        f"the cut at {boot.off_at} is on time", timedelta() <= boot.off_at - instant < timedelta(milliseconds=1)
    )
    trial.check("synced lines survive", 25 <= disk.read("/var/log/probe").count("tick") <= 30)

    faulty = Trial(trial.guest, trial.header, trial.logs / "faulty")
    error = ""
    try:
        faulty.boot(disk, "faulty")
    except HarnessError as raised:
        error = str(raised)
    trial.check("an early exit is noticed", "did not reach its end" in error)
    of_sound, *of_faulty = "".join(faulty.failures).split(MARK)
    trial.check_equal("sound checks pass", of_sound, "")
    trial.check_equal("the scenario goes on after each fault", len(of_faulty), len(FAULTY))
    for line, failures in zip(FAULTY, of_faulty, strict=False):
        trial.check(f"this is noticed: {line}", failures != "")
