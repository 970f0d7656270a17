//go:build unix

package year

import (
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

const topic = "sams-phone"

// ntfy tells the model what the phone shows, and keeps what is posted to the reply topic.
type ntfy struct {
	model *model
	clock *clock
	// collecting is set off by each answer that hands over presses, while it is in flight.
	collecting fuse

	mu      sync.Mutex
	replies []reply       // the id of each is its number, from 1
	posted  chan struct{} // is closed at the next reply
}

type reply struct {
	ID      string `json:"id"`
	Time    int64  `json:"time"`
	Event   string `json:"event"`
	Message string `json:"message"`
}

func newNtfy(m *model, c *clock) *ntfy { return &ntfy{model: m, clock: c, posted: make(chan struct{})} }

func (n *ntfy) serve(w http.ResponseWriter, r *http.Request, answered bool) {
	switch r.Method {
	case http.MethodGet:
		n.subscribe(w, r)
		return
	case http.MethodPut: // /TOPIC/SLOT/clear
		n.model.clear(path.Base(path.Dir(r.URL.Path)))
	default:
		n.publish(r, answered)
	}
	fmt.Fprint(w, `{"id":"1"}`)
}

var unnamedInDigest = regexp.MustCompile(`and (\d+) more`)

func (n *ntfy) publish(r *http.Request, answered bool) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // its sender was killed
	}
	header := func(name string) string {
		value, _ := new(mime.WordDecoder).DecodeHeader(r.Header.Get(name)) // the model misses a bad one
		return value
	}
	p := push{channel: viaPhone, text: header("Title") + "\n" + string(body), answered: answered}
	p.marked = strings.Contains(p.text, "may be a repeat")
	p.isDigest = strings.Contains(p.text, "See all:")
	if more := unnamedInDigest.FindStringSubmatch(p.text); more != nil {
		p.unnamed, _ = strconv.Atoi(more[1]) // they are digits
	}
	p.card = card{slot: header("X-Sequence-ID"), buttons: map[string]string{}}
	for _, action := range gjson.Parse(header("Actions")).Array() {
		p.card.buttons[action.Get("label").Str] = action.Get("body").Str
	}
	n.model.receive(p)
}

// post is what a button does, and what anybody can do who knows the topic.
func (n *ntfy) post(body string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	id := strconv.Itoa(len(n.replies) + 1)
	n.replies = append(n.replies, reply{ID: id, Time: n.clock.trueTime().Unix(), Event: "message", Message: body})
	// Subscribers hear of it later, since the programs must stand still while the world acts.
	posted := n.posted
	time.AfterFunc(latency, func() { close(posted) })
	n.posted = make(chan struct{})
}

func (n *ntfy) repliesAfter(id int) (replies []reply, posted <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.replies[id:], n.posted
}

// subscribe gives the replies. Where ntfy would go on streaming, it waits for one and hangs up.
func (n *ntfy) subscribe(w http.ResponseWriter, r *http.Request) {
	since, _ := strconv.Atoi(r.URL.Query().Get("since")) // "all" is 0
	replies, posted := n.repliesAfter(since)
	if len(replies) == 0 && !r.URL.Query().Has("poll") {
		select {
		case <-posted:
		case <-time.After(40 * time.Second):
		}
		replies, _ = n.repliesAfter(since)
	}
	w.Header().Set("Date", n.clock.trueTime().Format(http.TimeFormat))
	for _, line := range replies {
		_ = json.NewEncoder(w).Encode(line) // it writes to memory
	}
	if len(replies) > 0 {
		n.collecting.step()
	}
}
