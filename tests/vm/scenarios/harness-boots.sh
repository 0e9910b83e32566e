# The harness itself: a power cut keeps only what was synced, a clean shutdown keeps all, and the clock is as asked.
# crontimer: no

setup() {
    echo kept | put /var/lib/from-setup 640 alice
}

main() {
    check_equal "setup's file arrives" "$(stat -c '%U %a' /var/lib/from-setup)" "alice 640"
    sleep_until 2027-06-01T12:00:00Z
    probe synced
    echo lost >/var/lib/unsynced
    cut_power_at 2027-06-01T12:00:00.5Z after_cut +86400
}

after_cut() {
    check_starts synced 2027-06-01T12:00:00Z
    check "unsynced data is lost" test ! -s /var/lib/unsynced
    check_equal "a day has passed" "$(date -u +%FT%H:%M)" 2027-06-02T12:00
    echo kept >/var/lib/unsynced
    reboot_to after_shutdown 2031-01-01T00:00:00Z
}

after_shutdown() {
    check_equal "a clean shutdown syncs" "$(</var/lib/unsynced)" kept
    check_equal "the clock is the one asked for" "$(date -u +%FT%H:%M)" 2031-01-01T00:00
    probe last
}

verify() {
    check_count last 1
    check_contains "the journal is persistent" "$(journalctl --directory=/var/log/journal --grep=Shutting)" "Shutting down"
}
