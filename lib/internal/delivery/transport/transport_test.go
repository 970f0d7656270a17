package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

// class names what the outbox will do about err.
func class(err error) string {
	failure, ok := errors.AsType[*triage.DeliveryError](err)
	switch {
	case !ok:
		return fmt.Sprint("unclassified: ", err)
	case failure.Permanent:
		return "permanent"
	case failure.Unknown:
		return "unknown"
	}
	return "retry"
}

func TestRefusal(t *testing.T) {
	for want, statuses := range map[string][]int{
		"permanent": {301, 307, 400, 401, 403, 404, 410, 413},
		"retry":     {408, 423, 429, 500, 503, 507},
		"unknown":   {502, 504},
	} {
		for _, status := range statuses {
			if got := class(Service{}.Refusal(Reply{Status: status}, "", "mend it")); got != want {
				t.Errorf("%d is %s, want %s", status, got, want)
			}
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"7": 7 * time.Second, "0.5": time.Second / 2, "": 0, "soon": 0, "-3": 0, "NaN": 0, "1e300": maxWait,
		"Fri, 31 Dec 1999 23:59:59 GMT": 0, "Fri, 31 Dec 2499 23:59:59 GMT": maxWait,
	} {
		if got := RetryAfter(value); got != want {
			t.Errorf("%q: got %v, want %v", value, got, want)
		}
	}
}

func TestBadCertificateMeansNothingWasSent(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	u, _ := ParseURL(server.URL)
	_, err := Service{}.Do(t.Context(), http.MethodPost, u, nil, nil)
	if class(err) != "retry" || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got %s: %v", class(err), err)
	}
}

func shell(t *testing.T, script string) Command {
	return Command{Args: []string{testenv.Need(t, "sh"), "-c", script}}
}

func TestCommandFailures(t *testing.T) {
	repeatable := shell(t, "exit 1")
	repeatable.Repeatable = true
	for _, c := range []struct {
		command Command
		want    string
	}{
		{shell(t, "cat >&2; exit 1"), "permanent"},
		{shell(t, "exit 75"), "retry"},
		{repeatable, "retry"},
		{shell(t, "kill -KILL $$"), "unknown"},
		{Command{Args: []string{filepath.Join(t.TempDir(), "absent")}}, "permanent"},
	} {
		_, err := c.command.Run(t.Context(), []byte("private words"))
		if class(err) != c.want || strings.Contains(err.Error(), "private") {
			t.Errorf("%q: got %s (%v), want %s", c.command.Args, class(err), err, c.want)
		}
	}
}

func TestCommandMayIgnoreItsInputAndTalkALot(t *testing.T) {
	id, err := shell(t, "echo; echo ' id-7 '; head -c 1000000 /dev/zero").Run(t.Context(), []byte(strings.Repeat("x", 1<<20)))
	if id != "id-7" || err != nil {
		t.Errorf("got %q, %v", id, err)
	}
}

func TestStoppedCommandMayHaveDelivered(t *testing.T) {
	started := filepath.Join(t.TempDir(), "started")
	command := shell(t, `: > "$STARTED"; sleep 600`)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	result := make(chan error, 1)
	go func() {
		_, err := command.Run(ctx, nil, "STARTED="+started)
		result <- err
	}()
	testenv.Eventually(t, "the command", func() bool { _, err := os.Stat(started); return err == nil })
	stop()
	if err := <-result; class(err) != "unknown" {
		t.Errorf("got %s: %v", class(err), err)
	}
}
