package testenv

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// startHTTP runs a server until the test ends, and returns once it answers at
// its address, which is returned as a URL. args gives its arguments for an
// address; another is tried if someone else takes the port first.
func startHTTP(t testing.TB, program string, args func(addr string) []string) string {
	t.Helper()
	const tries = 3
	path := Need(t, program)
	logPath := filepath.Join(t.TempDir(), "log")
	for range tries {
		addr := FreeAddr(t)
		log, err := os.Create(logPath)
		if err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command(path, args(addr)...)
		cmd.Env = Env(t)
		cmd.Stdout = log
		cmd.Stderr = log
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		exited := make(chan struct{})
		go func() {
			_ = cmd.Wait() // it ends by being killed
			log.Close()
			close(exited)
		}()
		t.Cleanup(func() {
			_ = cmd.Process.Kill() // it may have exited
			<-exited
		})

		up := false
		Eventually(t, program+" to start", func() bool {
			select {
			case <-exited:
				return true
			default:
			}
			resp, err := http.Get("http://" + addr)
			up = err == nil
			if up {
				resp.Body.Close()
			}
			return up
		})
		if up {
			return "http://" + addr
		}
	}
	log, _ := os.ReadFile(logPath)
	t.Fatalf("%s did not start:\n%s", program, log)
	return ""
}

// fetch makes a request that must succeed, and returns the answer.
func fetch(t testing.TB, method, url string, header http.Header) string {
	t.Helper()
	return send(t, method, url, header, "")
}

// send is fetch with a body.
func send(t testing.TB, method, url string, header http.Header, sent string) string {
	t.Helper()
	req, err := http.NewRequest(method, url, strings.NewReader(sent))
	if err != nil {
		t.Fatal(err)
	}
	req.Header = header
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	var body strings.Builder
	if _, err := io.Copy(&body, resp.Body); err != nil || resp.StatusCode/100 != 2 {
		t.Fatalf("%s %s: %s, %v\n%s", method, url, resp.Status, err, &body)
	}
	return body.String()
}
