package notify

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/auth/secret"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// ntfyButtons has the phone post each press to a second topic, from which it is read.
type ntfyButtons struct {
	ntfy
	// replies is that topic's address, with any login that the first has.
	replies *url.URL
}

func newNtfyButtons(n ntfy, replyTopic config.Secret) (ntfyButtons, error) {
	const suffix = "-reply"
	name, err := secret.Value(context.Background(), replyTopic)
	if err != nil {
		return ntfyButtons{}, fmt.Errorf("channels.ntfy.reply_topic: %w", err)
	}
	dir, topic := path.Split(n.url.Path)
	name = cmp.Or(strings.TrimSpace(name), topic[:min(len(topic), maxTopic-len(suffix))]+suffix)
	if !isTopic(name) || name == topic {
		return ntfyButtons{}, errors.New("channels.ntfy.reply_topic: give only the name of a second topic " +
			"on the same server: up to 64 letters, digits, - and _")
	}
	replies := *n.url
	replies.Path = dir + name
	n.Secrets = append([]string{name}, n.Secrets...) // first, as it may hold the topic
	return ntfyButtons{ntfy: n, replies: &replies}, nil
}

// publicReplies is the reply topic's address as subscribers may see it: without a login.
func (s ntfyButtons) publicReplies() *url.URL {
	return &url.URL{Scheme: s.replies.Scheme, Host: s.replies.Host, Path: s.replies.Path}
}

type ntfyAction struct {
	Action string `json:"action"`
	Label  string `json:"label"`
	URL    string `json:"url"`
	Method string `json:"method"`
	Body   string `json:"body"`
	// Clear has the phone remove the notification as soon as the press is posted.
	Clear bool `json:"clear"`
}

func (s ntfyButtons) Notify(ctx context.Context, n triage.Notification) (string, error) {
	header := s.header()
	if n.Link != "" {
		header.Set("Click", encodeHeader(n.Link))
	}
	if len(n.Buttons) == 0 {
		return s.publish(ctx, n, header)
	}
	var actions []ntfyAction
	for _, b := range n.Buttons {
		actions = append(actions, ntfyAction{
			Action: "http", Label: b.Label, URL: s.publicReplies().String(), Method: http.MethodPost, Body: b.Token, Clear: true,
		})
	}
	list, err := jsonl.Marshal(actions)
	if err != nil {
		return "", err
	}
	header.Set("Actions", encodeHeader(string(list)))
	header.Set("X-Sequence-ID", n.Slot) // so a repeat replaces the first, and both can be cleared
	return s.publish(ctx, n, header)
}

func (s ntfyButtons) Withdraw(ctx context.Context, _ string, n triage.Notification) error {
	reply, err := s.Do(ctx, http.MethodPut, s.url.JoinPath(n.Slot, "clear"), s.header(), nil)
	if err != nil || reply.Status == http.StatusNotFound { // an older server cannot clear
		return err
	}
	return s.check(reply, "id")
}

// Collect goes by the id of the last message. Once that has left its cache, ntfy sends
// all that it still has, and so nothing is missed.
func (s ntfyButtons) Collect(ctx context.Context, cursor string, wait time.Duration, take triage.TakePresses) error {
	u := s.replies.JoinPath("json")
	query := u.Query()
	query.Set("since", cmp.Or(cursor, "all"))
	if wait == 0 {
		query.Set("poll", "1")
	}
	u.RawQuery = query.Encode()
	reply, err := s.Listen(ctx, u, s.header(), wait, isNtfyMessage)
	if err != nil {
		return err
	}
	if !reply.OK() {
		return s.refusal(reply, mayNotReadReplies)
	}
	page, err := readNtfyPage(reply, cursor)
	if err == nil {
		_, err = take(page)
	}
	return err
}

const mayNotReadReplies = "let channels.ntfy.token read the reply topic, which is reply_topic, or else the topic with -reply added"

func isNtfyMessage(line []byte) bool { return gjson.GetBytes(line, "event").Str == "message" }

func readNtfyPage(reply transport.Reply, cursor string) (triage.PressPage, error) {
	page := triage.PressPage{Cursor: cursor, More: reply.IsCut()}
	// An age by the server's own clock is right however this machine's is set.
	serverNow, _ := http.ParseTime(reply.Header.Get("Date"))
	for line := range bytes.Lines(reply.Body) {
		if !gjson.GetBytes(line, "event").Exists() && !page.More {
			return page, foreignReply("ntfy", "ntfy.url")
		}
		fields := gjson.GetManyBytes(line, "id", "time", "message")
		id := fields[0].Str
		if !gjson.ValidBytes(line) || !isNtfyMessage(line) || !isTopic(id) { // an id is as plain as a topic
			continue
		}
		page.Cursor = id
		page.Presses = append(page.Presses, triage.Press{
			Token: strings.TrimSpace(fields[2].Str),
			Age:   max(serverNow.Sub(time.Unix(fields[1].Int(), 0)), 0),
		})
	}
	return page, nil
}

// probe also tries both ends of the reply topic. Its post is not kept, and reaches no phone.
func (s ntfyButtons) probe(ctx context.Context) error {
	if err := s.ntfy.probe(ctx); err != nil {
		return err
	}
	reply, err := s.Do(ctx, http.MethodGet, s.replies.JoinPath("auth"), s.header(), nil)
	if err != nil {
		return err
	}
	if !reply.OK() {
		return s.refusal(reply, mayNotReadReplies)
	}
	unkept := http.Header{"Cache": {"no"}, "Firebase": {"no"}}
	reply, err = s.Do(ctx, http.MethodPost, s.publicReplies(), unkept, []byte("test"))
	if err != nil || reply.OK() {
		return err
	}
	return s.refusal(reply, "buttons post without a login, so on the server run: ntfy access everyone REPLY-TOPIC write-only")
}
