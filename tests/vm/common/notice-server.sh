# shellcheck shell=bash
# A server for notices on the guest's loopback, and ways to read what it got.

put_notice_server() {
    # Notes each request with its sender's uid, and answers as the first word of its path says.
    put /usr/local/bin/server 755 <<'SCRIPT'
#!/usr/bin/perl
use IO::Socket::INET;
my $server = IO::Socket::INET->new(LocalAddr => '127.0.0.1:8000', Listen => 32, ReuseAddr => 1) or die $!;
my (@open, %allowed_at);
$| = 1;
while (my $client = $server->accept) {
    my ($path) = <$client> =~ m{^POST /(\w+)};
    my ($length, $status, $wait) = (0, 200, 0);
    while (<$client>) { last if /^\r$/; $length = $1 if /^Content-Length: (\d+)/i }
    read $client, my $body, $length;
    my $port = sprintf '%04X', $client->peerport;
    open my $sockets, '<', '/proc/net/tcp';
    my ($uid) = map { (split)[7] } grep { /^ *\d+: 0100007F:$port / } <$sockets>;
    open my $uptime, '<', '/proc/uptime';
    my ($now) = split ' ', <$uptime>;

    $allowed_at{discord} //= $now + 7 if $path eq 'discord';
    if ($now < $allowed_at{$path}) { ($status, $wait) = (429, int($allowed_at{$path} - $now + 0.999)) }
    elsif ($path eq 'slack') { $allowed_at{slack} = $now + 1 }
    elsif ($path eq 'down' && !-e '/etc/up') { $status = 503 }
    elsif ($path eq 'picky' && $body =~ /poison/) { $status = 400 }
    elsif ($path eq 'slow' && -e '/run/slow') { push @open, $client; next }
    print "$path $status $uid $body\n";
    print $client "HTTP/1.1 $status X\r\nRetry-After: $wait\r\nContent-Length: 0\r\n\r\n";
}
SCRIPT
    put /etc/systemd/system/server.service <<'UNIT'
[Unit]
Before=crontimer.service
[Service]
ExecStart=/usr/local/bin/server
StandardOutput=append:/var/log/requests
UNIT
    mkdir -p /etc/systemd/system/multi-user.target.wants
    ln -s ../server.service /etc/systemd/system/multi-user.target.wants/
}

# taken PATH [REGEX]: the requests that were accepted there.
taken() {
    matching -E "^$1 200 .*${2-}" /var/log/requests
}

# events: those of the JSON notices on standard input, on one line.
events() {
    sed -nE 's/.*"event":"([a-z]+)".*/\1/p' | paste -sd' '
}
