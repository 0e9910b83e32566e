# shellcheck shell=bash
# The changes, as both guests carry them out. Version N of the crontab NAME lies ready as /stock/NAME/N/cron.
# Times are milliseconds from the turn of the round's minute. Builtins do the waiting, since programs cost host time.

# Under chroot, once the stock is there.
prepare() {
    [[ ! -e /cron.deb ]] || dpkg --install /cron.deb
    # Other jobs, and PID 1's two lines for each start, would only cost time.
    rm -rf /etc/crontab /etc/cron.{d,hourly,daily,weekly,monthly,yearly}/*
    printf '[Manager]\nLogLevel=notice\n' | put /etc/systemd/system.conf.d/quiet.conf
    printf '[Service]\nProtectSystem=full\n' | put /etc/systemd/system/cron-file0-confined.service.d/confine.conf
    ln -s loop /stock/loop
    for name in "${!LAYOUTS[@]}"; do
        choose "$name" 0
        mkdir "/srv/$name"
        "lay_${LAYOUTS[$name]}"
    done
}

# choose NAME VERSION: sets what the layouts and changes work on.
choose() {
    name=$1 version=$2 new=/stock/$1/$2/cron
    case ${LAYOUTS[$1]} in
    system) file=/etc/crontab ;;
    link) file=/srv/$1/cron ;;
    *) file=/etc/cron.d/$1 ;;
    esac
}

lay_file() { rewrite; }
lay_system() { rewrite; }
lay_spool() { crontab_install; }
lay_moving_link() { relink; }
lay_volume() { ln -s "/srv/$name/cron" "$file"; }

lay_link() {
    rewrite
    ln -s "../..$file" "/etc/cron.d/$name"
}

lay_release() {
    swap_link
    ln -s "/srv/$name/current/cron" "$file"
}

lay_directory() {
    mv "${new%/*}" "/srv/$name/live"
    ln -s "/srv/$name/live/cron" "$file"
}

lay_git() {
    local text
    git init --quiet --initial-branch=main "/srv/$name"
    for text in "/stock/$name"/*/cron; do
        cp "$text" "/srv/$name/cron"
        git -C "/srv/$name" add cron
        git -C "/srv/$name" -c user.name=root -c user.email=root@guest commit --quiet --message="$text"
        git -C "/srv/$name" tag "v$(basename "${text%/*}")"
    done
    git_checkout
    ln -s "/srv/$name/cron" "$file"
}

# The package has a database of its own: reading the host's would be most of the campaign's cost.
lay_package() {
    local text tree
    for text in "/stock/$name"/*/cron; do
        tree=${text%/*}/tree
        install -Dp -m 644 "$text" "$tree$file"
        echo "$file" | put "$tree/DEBIAN/conffiles"
        printf '%s\n' "Package: $name" "Version: $(basename "${text%/*}")" 'Architecture: all' \
            'Maintainer: root <root@guest>' 'Description: a crontab' >"$tree/DEBIAN/control"
        dpkg-deb -Znone --build "$tree" "$text.deb"
    done
    mkdir "/srv/$name"/{info,updates}
    dpkg_install
}

rewrite() { cat "$new" >"$file"; }
append() { tail -n 1 "$new" >>"$file"; }
delete() { rm "$file"; }
sed_in_place() { sed -i -e "1r $new" -e d "$file"; }
rsync_file() { rsync --archive "$new" "$file"; }
rsync_in_place() { rsync --archive --inplace "$new" "$file"; }
crontab_install() { crontab -u "$name" "$new"; }
crontab_remove() { crontab -u "$name" -r; }
dpkg_install() { dpkg --admindir="/srv/$name" --install "$new.deb" >/dev/null; }
dpkg_purge() { dpkg --admindir="/srv/$name" --purge "$name" >/dev/null 2>&1; }
git_checkout() { git -C "/srv/$name" checkout --quiet "v$version"; }
relink() { ln -sfn "$new" "$file"; }
mount_late() { mount --bind "${new%/*}" "/srv/$name"; }
unmount() { umount --lazy "/srv/$name"; }

rename() { cp "$new" "${file%/*}/.$name.new" && mv -T "${file%/*}/.$name.new" "$file"; }
swap_link() { ln -s "${new%/*}" "/srv/$name/next" && mv -T "/srv/$name/next" "/srv/$name/current"; }
delete_and_create() { delete && rest "$pause" && cp "$new" "$file"; }
truncate_and_write() { : >"$file" && rest "$pause" && rewrite; }
delete_and_link() { rm "/srv/$name/current" && rest "$pause" && ln -s "${new%/*}" "/srv/$name/current"; }
swap_directory() { mv "/srv/$name"/{live,"before-$version"} && rest "$pause" && mv "${new%/*}" "/srv/$name/live"; }
remount() { unmount && rest "$pause" && mount_late; }

write_slowly() {
    local text
    text=$(<"$new")
    {
        printf %s "${text:0:detail}"
        rest "$pause"
        printf '%s\n' "${text:detail}"
    } >"$file"
}

# Not even root can read these: EIO, ENAMETOOLONG and ELOOP.
make_unreadable() {
    local targets=(/proc/self/mem "/$(printf %0300d 0)" /stock/loop)
    ln -s "${targets[detail]}" "${file%/*}/.$name.new" && mv -T "${file%/*}/.$name.new" "$file"
}

note() {
    echo "$* $EPOCHREALTIME" >>/run/notes
}

rest() {
    local seconds
    printf -v seconds %d.%03d $(($1 / 1000)) $(($1 % 1000))
    (($1 == 0)) || read -rt "$seconds" <>/run/silence || true
}

# The kernel may stretch a wait by a thousandth.
rest_until() {
    local left
    while left=$((edge * 1000 + $1 - ${EPOCHREALTIME/./} / 1000)) && ((left > 0)); do
        rest $((left - left / 500))
    done
}

# Jobs and cron itself must have somewhere to write while the disk is frozen.
come_up() {
    note up
    mkfifo /run/silence
    install -m 666 /dev/null /run/probe
    mount --bind /run/probe /var/log/probe
    mountpoint --quiet /tmp || mount -t tmpfs tmpfs /tmp
}

# round SECONDS: waits for the last round's changes; the next are around that instant.
round() {
    wait
    edge=$1
}

# change NUMBER TIME KIND NAME VERSION PAUSE DETAIL
change() {
    local pause=$6 detail=$7
    choose "$4" "$5"
    rest_until "$2"
    note begin "$1"
    "$3" || not_ok "change $* is carried out"
    note end "$1"
}

# manager reload|reexec TIME
manager() {
    rest_until "$2"
    note "$1"
    systemctl "daemon-$1" || not_ok "daemon-$1 is carried out"
}

# freeze FROM UNTIL: the file system that holds /var, and /etc too.
freeze() {
    rest_until "$1"
    fsfreeze --freeze / || not_ok "the disk is frozen"
    note freeze
    rest_until "$2"
    note thaw
    fsfreeze --unfreeze /
}

# swap_cron_d TIME PAUSE: a copy takes the directory's place.
swap_cron_d() {
    cp -a /etc/cron.d /etc/cron.d.new
    rest_until "$1"
    note away
    mv /etc/cron.d "/etc/cron.d.$edge"
    rest "$2"
    mv /etc/cron.d.new /etc/cron.d
    note back
}

# shut_down TIME [NUMBER...]: these changes are the unmounts that the shutdown does.
shut_down() {
    local number
    wait
    rest_until "$1"
    for number in "${@:2}"; do note begin "$number"; done
    umount --lazy /var/log/probe
    rest 100
    note down
    cat /run/probe >>/var/log/probe
    cat /run/notes >>/var/log/notes
    reboot_to unused
}
