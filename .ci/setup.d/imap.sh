# shellcheck shell=bash
# Dovecot, the real IMAP server of the tests. They start it themselves.
[ -x /usr/sbin/dovecot ] || DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends dovecot-imapd
