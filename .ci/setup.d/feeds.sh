# shellcheck shell=bash
# The programs of the webhook recipe, which a test runs as docs/reference/feeds.md gives it.
{ command -v webhook && command -v prometheus-alertmanager && command -v logrotate; } >/dev/null ||
	DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends webhook prometheus-alertmanager logrotate

# promtool, which checks health's metrics.
command -v promtool >/dev/null || DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends prometheus
