package loopback

import "testing"

func TestOnlyThisMachineIsLoopback(t *testing.T) {
	for address, want := range map[string]bool{
		"http://localhost:11434/v1":        true,
		"http://LocalHost":                 true,
		"http://127.8.9.10":                true,
		"http://[::1]:80":                  true,
		"http://[::ffff:127.0.0.1]":        true,
		"http://ann@localhost":             true,
		"":                                 false,
		"http://:80":                       false,
		"http://0.0.0.0":                   false,
		"http://192.0.2.1":                 false,
		"http://localhost.example.com":     false,
		"http://127.0.0.1.example.com":     false,
		"http://localhost@example.com":     false,
		"http://example.com/localhost":     false,
		"http://localhost:port/unreadable": false,
	} {
		if got := IsURL(address); got != want {
			t.Errorf("%q: got %t, want %t", address, got, want)
		}
	}
}
