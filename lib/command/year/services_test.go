//go:build unix

package year

import (
	"fmt"
	"io"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

// A webhook tells the model of each record.
type webhook struct{ model *model }

func (h webhook) serve(_ http.ResponseWriter, r *http.Request, answered bool) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // its sender was killed
	}
	record := gjson.ParseBytes(body)
	h.model.receive(push{
		channel:  viaWebhook,
		text:     record.Get("subject").Str + " " + record.Get("text").Str,
		marked:   record.Get("route.maybe_repeat").Bool(),
		answered: answered,
	})
}

// A calendar is a CalDAV collection that honours ETags and cannot search.
type calendar struct {
	mu        sync.Mutex
	documents map[string]document // by path
	writes    int
}

type document struct{ text, etag string }

func newCalendar() *calendar { return &calendar{documents: map[string]document{}} }

func (c *calendar) serve(w http.ResponseWriter, r *http.Request, _ bool) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // its sender was killed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	old, exists := c.documents[r.URL.Path]
	wanted := r.Header.Get("If-Match")
	isStale := (wanted != "" && wanted != old.etag) || (exists && r.Header.Get("If-None-Match") == "*")
	switch {
	case isStale:
		w.WriteHeader(http.StatusPreconditionFailed)
	case r.Method == http.MethodPut:
		c.writes++
		written := document{text: string(body), etag: fmt.Sprintf(`"%d"`, c.writes)}
		c.documents[r.URL.Path] = written
		w.Header().Set("ETag", written.etag)
		w.WriteHeader(http.StatusCreated)
	case !exists:
		w.WriteHeader(http.StatusNotFound)
	case r.Method == http.MethodDelete:
		delete(c.documents, r.URL.Path)
		w.WriteHeader(http.StatusNoContent)
	default:
		w.Header().Set("ETag", old.etag)
		fmt.Fprint(w, old.text)
	}
}

// starts returns those of the entries that have each UID.
func (c *calendar) starts(t *testing.T) map[string][]time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	starts := map[string][]time.Time{}
	for _, d := range c.documents {
		for _, event := range testenv.ParseEvents(t, d.text) {
			starts[event.UID] = append(starts[event.UID], event.Start)
		}
	}
	return starts
}
