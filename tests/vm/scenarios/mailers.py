# Postfix and dma deliver each job's output whole, in both dialects. The scenario "differential" covers Exim.
# suites: trixie
# tier: all
import mailbox
from email.message import Message

from harness.product import DIALECTS
from harness.trial import Trial

# dma delivers from a background process, which must outlive the job's service.
MAILERS = ("postfix", "dma")

SCRIPT = r"""
setup() {
    cp /etc/pam.d/common-account /etc/pam.d/system-auth # which the cronie dialect includes
    echo guest >/etc/mailname
    if command -v postconf; then
        postconf myhostname=guest.invalid mydestination=guest inet_interfaces=loopback-only inet_protocols=ipv4 \
            myorigin=guest
        postconf -M# smtp/inet
        newaliases
    fi
    put /etc/cron.d/mail <<'END'
0 12 * * * alice echo plain
0 12 * * * alice printf 'bytes é = \t\n.\nlast\n'
0 12 * * * alice echo long; seq -s ' ' 2000
0 12 * * * alice printf 'nul \0 byte\n'
0 12 * * * alice echo outlasting; sleep 90
MAILTO=alice,bob
MAILFROM=root
0 12 * * * root echo both
END
}

main() {
    sleep_until 2027-06-01T12:05:00Z
    check_equal "no unit of ours has failed" "$(systemctl --failed --no-legend list-units 'cron*')" ''
    check_equal "no scope is left" "$(systemctl --no-legend list-units 'cron-*.scope')" ''
}
"""

BODIES = {
    "alice": [
        "plain",
        "bytes é = \t\n.\nlast",
        "long\n" + " ".join(str(number) for number in range(1, 2001)),
        "nul \0 byte",
        "outlasting",
        "both",
    ],
    "bob": ["both"],
}


def body_of(message: Message) -> str:
    body = message.get_payload(decode=True)
    assert isinstance(body, bytes)
    return body.decode().rstrip("\n")


def main(trial: Trial) -> None:
    for mailer in MAILERS:
        for dialect in DIALECTS:
            disk = trial.play(SCRIPT, packages=(mailer,), crontimer=dialect)
            with disk.mounted() as root:
                for user, bodies in BODIES.items():
                    box = mailbox.mbox(root / "var/mail" / user, create=False)
                    delivered = sorted(body_of(message) for message in box)
                    box.close()
                    trial.check_equal(f"{mailer}, {dialect}: the mail of {user}", delivered, sorted(bodies))
