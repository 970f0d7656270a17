# shellcheck shell=bash
# The real servers that the notifier and calendar tests talk to.

command -v radicale >/dev/null ||
	DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends radicale

command -v khal >/dev/null ||
	DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends khal

# Debian 12 has no ntfy server, so it comes from conda-forge.
if ! command -v ntfy >/dev/null; then
	if [ ! -x "$TOOLS/ntfy/bin/ntfy" ]; then
		command -v micromamba >/dev/null || {
			echo "the tests need ntfy: put it on PATH, or install micromamba" >&2
			return 1
		}
		micromamba create -q -y -p "$TOOLS/ntfy" -c conda-forge ntfy
	fi
	export PATH="$PATH:$TOOLS/ntfy/bin"
fi
