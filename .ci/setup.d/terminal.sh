# shellcheck shell=bash
# tmux is the real terminal of the tests. zbarimg reads the QR code that judge-route init
# shows there, and BusyBox has a cron that can run from a directory of the test's own.
# fzf runs the recipe for going through the list.
{ command -v fzf && command -v tmux && command -v zbarimg && busybox crond --help; } >/dev/null 2>&1 ||
	DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends fzf tmux zbar-tools busybox-static
