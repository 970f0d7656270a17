package notify

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"
)

// token is the secret of every channel in these tests.
const token = "s3cr3t-T0KEN"

// A shown message is what its reader would see.
type shown struct {
	id, text string
	// alive names whatever became markup, a mention or a preview.
	alive []string
}

// An inbox collects what a fake service has accepted.
type inbox struct {
	mu       sync.Mutex
	messages []shown
}

func (in *inbox) add(m shown) string {
	in.mu.Lock()
	defer in.mu.Unlock()
	m.id = fmt.Sprint(100 + len(in.messages))
	in.messages = append(in.messages, m)
	return m.id
}

func (in *inbox) all(*testing.T) []shown {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.messages
}

func (m *shown) note(alive bool, what string) {
	if alive {
		m.alive = append(m.alive, what)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func answer(w http.ResponseWriter, status int, format string, args ...any) {
	w.WriteHeader(status)
	fmt.Fprintf(w, format, args...)
}

func decodes[T any](r *http.Request, into *T) bool {
	return r.Method == http.MethodPost && r.Header.Get("Content-Type") == "application/json" && json.NewDecoder(r.Body).Decode(into) == nil
}

func units(s string) int { return len(utf16.Encode([]rune(s))) }

// fakeTelegram knows chat 42, and group -7, which has become supergroup 42.
func (in *inbox) fakeTelegram(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, why, parameters string) {
		answer(w, status, `{"ok":false,"error_code":%d,"description":%q,"parameters":{%s}}`, status, why, parameters)
	}
	var m struct {
		ChatID    json.Number `json:"chat_id"`
		Text      string      `json:"text"`
		ParseMode string      `json:"parse_mode"`
		Preview   struct {
			Disabled bool `json:"is_disabled"`
		} `json:"link_preview_options"`
	}
	method, known := strings.CutPrefix(r.URL.Path, "/bot1:"+token+"/")
	switch {
	case !known:
		refuse(401, "Unauthorized", "")
	case !decodes(r, &m):
		refuse(400, "Bad Request", "")
	case m.ChatID == "-7":
		refuse(400, "Bad Request: group chat was upgraded to a supergroup chat", `"migrate_to_chat_id":-1009876543210`)
	case m.ChatID != "42" && m.ChatID != "-1009876543210":
		refuse(400, "Bad Request: chat not found", "")
	case method == "getChat":
		answer(w, 200, `{"ok":true,"result":{"id":%s}}`, m.ChatID)
	case method != "sendMessage":
		refuse(404, "Not Found", "")
	case strings.TrimSpace(m.Text) == "":
		refuse(400, "Bad Request: message text is empty", "")
	case units(m.Text) > 4096:
		refuse(400, "Bad Request: message is too long", "")
	case m.ParseMode != "" && strings.ContainsAny(m.Text, "<#_*["):
		refuse(400, "Bad Request: can't parse entities", "")
	default:
		s := shown{text: strings.ReplaceAll(m.Text, "\u2060", "")}
		s.note(!m.Preview.Disabled, "preview")
		s.note(regexp.MustCompile(`(^|[\s<(])[@/]\w`).MatchString(m.Text), "mention or command")
		answer(w, 200, `{"ok":true,"result":{"message_id":%s}}`, in.add(s))
	}
}

func (in *inbox) fakeSlack(w http.ResponseWriter, r *http.Request) {
	m := struct {
		Text   string `json:"text"`
		Markup bool   `json:"mrkdwn"`
		Names  bool   `json:"link_names"`
		Links  bool   `json:"unfurl_links"`
		Media  bool   `json:"unfurl_media"`
	}{Markup: true, Links: true, Media: true}
	switch {
	case r.URL.Path != "/services/T1/B1/"+token:
		answer(w, 403, "invalid_token")
	case !decodes(r, &m):
		answer(w, 400, "invalid_payload")
	case m.Text == "":
		answer(w, 400, "no_text")
	default:
		s := shown{text: html.UnescapeString(m.Text)}
		s.note(m.Markup, "markup")
		s.note(m.Links || m.Media, "preview")
		s.note(m.Names || strings.ContainsAny(m.Text, "<>"), "mention or link")
		s.note(units(m.Text) > 4000, "split in two")
		in.add(s)
		answer(w, 200, "ok")
	}
}

func (in *inbox) fakeDiscord(w http.ResponseWriter, r *http.Request) {
	var m struct {
		Content  string `json:"content"`
		Flags    int    `json:"flags"`
		Mentions struct {
			Parse *[]string `json:"parse"`
		} `json:"allowed_mentions"`
	}
	switch {
	case !regexp.MustCompile(`^DiscordBot \(https://\S+, \S+\)`).MatchString(r.UserAgent()):
		answer(w, 403, "error code: 1010") // from the proxy that stands before Discord
	case r.URL.Path != "/api/webhooks/9/"+token:
		answer(w, 401, `{"message":"Invalid Webhook Token","code":50027}`)
	case r.Method == http.MethodGet:
		answer(w, 200, `{"id":"9","type":1}`)
	case !decodes(r, &m), units(m.Content) > 2000:
		answer(w, 400, `{"message":"Invalid Form Body","code":50035}`)
	case strings.TrimSpace(m.Content) == "":
		answer(w, 400, `{"message":"Cannot send an empty message","code":50006}`)
	default:
		escaped := regexp.MustCompile(`\\([[:punct:]])`)
		s := shown{text: escaped.ReplaceAllString(m.Content, "$1")}
		s.note(regexp.MustCompile("(?m)[*_~`|<[]|^ *([#>-]|\\d+\\.)|://").MatchString(escaped.ReplaceAllString(m.Content, "x")), "markup")
		s.note(m.Mentions.Parse == nil || len(*m.Mentions.Parse) > 0, "mention")
		s.note(m.Flags&4 == 0, "preview")
		if id := in.add(s); r.URL.Query().Get("wait") == "true" {
			answer(w, 200, `{"id":%q}`, id)
		} else {
			w.WriteHeader(http.StatusNoContent)
		}
	}
}

func (in *inbox) fakeWebhook(w http.ResponseWriter, r *http.Request) {
	record, _ := io.ReadAll(r.Body)
	if r.URL.Query().Get("key") != token || r.Header.Get("Idempotency-Key") == "" || r.Header.Get("Content-Type") != "application/json" {
		answer(w, 403, "%s may not post %s", r.URL, record)
		return
	}
	answer(w, 201, `{"id":%s}`, in.add(shown{text: string(record)}))
}
