package testenv

import (
	"net"
	"testing"
)

// StartWebhook runs Debian's webhook with a file of hooks until the test ends, and returns its URL.
func StartWebhook(t testing.TB, hooks string) string {
	t.Helper()
	return startHTTP(t, "webhook", func(addr string) []string {
		host, port, _ := net.SplitHostPort(addr) // it is FreeAddr's
		return []string{"-hooks", hooks, "-ip", host, "-port", port}
	})
}

// StartAlertmanager does the same for an Alertmanager that joins no cluster.
func StartAlertmanager(t testing.TB, config string) string {
	t.Helper()
	return startHTTP(t, "prometheus-alertmanager", func(addr string) []string {
		return []string{
			"--config.file=" + config, "--storage.path=" + t.TempDir(),
			"--web.listen-address=" + addr, "--cluster.listen-address=",
		}
	})
}
