# shellcheck shell=bash
# tmux is the real terminal of the tests. zbarimg reads the QR code that judge-route init
# shows there, and BusyBox has a cron that can run from a directory of the test's own.
{ command -v tmux && command -v zbarimg && command -v busybox; } >/dev/null ||
	DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends tmux zbar-tools busybox
