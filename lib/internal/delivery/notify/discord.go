package notify

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/internal/language/lex"
	"github.com/judge/judge/lib/triage"
)

type discord struct{ endpoint }

var discordText = format{limit: 2000, size: inUTF16, escape: escapeDiscord}

// discordAgent has the form that Discord asks of every client: a page, and a version. It may block others.
const discordAgent = "DiscordBot (https://github.com/judge/judge, 1)"

func newDiscord(c config.Hook) (Channel, error) {
	e, err := newEndpoint("discord", c.URL, "the address of a webhook, from the channel's Integrations")
	if err != nil {
		return Channel{}, err
	}
	// Without wait, Discord answers before it has saved the message.
	query := e.url.Query()
	query.Set("wait", "true")
	e.url.RawQuery = query.Encode()
	e.UserAgent = discordAgent
	d := discord{endpoint: e}
	return Channel{
		Name:     "discord",
		Target:   e.withoutToken() + " " + query.Get("thread_id"),
		Where:    e.url.Host,
		Chat:     true,
		Notifier: d,
		Probe:    d.probe,
	}, nil
}

type discordMessage struct {
	Content  string `json:"content"`
	Flags    int    `json:"flags"`
	Mentions struct {
		Parse [0]string `json:"parse"` // nobody is pinged
	} `json:"allowed_mentions"`
}

func (d discord) Notify(ctx context.Context, n triage.Notification) (string, error) {
	const suppressEmbeds = 1 << 2
	message := discordMessage{Content: discordText.fit(titleAndBody(n)), Flags: suppressEmbeds}
	reply, err := postJSON(ctx, d.endpoint, message)
	if err != nil {
		return "", err
	}
	if err := d.check(reply); err != nil {
		return "", err
	}
	return gjson.GetBytes(reply.Body, "id").String(), nil
}

// probe asks the webhook to describe itself.
func (d discord) probe(ctx context.Context) error {
	reply, err := d.Do(ctx, http.MethodGet, d.url, nil, nil)
	if err != nil {
		return err
	}
	return d.check(reply)
}

func (d discord) check(r transport.Reply) error {
	if r.OK() {
		if r.Status != http.StatusNoContent && !gjson.GetBytes(r.Body, "id").Exists() {
			return foreignReply("Discord", "discord.url")
		}
		return nil
	}
	failure := d.Refusal(r, gjson.GetBytes(r.Body, "message").Str,
		"set channels.discord.url to a live webhook (for a forum, with ?thread_id=)")
	wait := transport.Seconds(gjson.GetBytes(r.Body, "retry_after").Float())
	failure.RetryAfter = cmp.Or(wait, failure.RetryAfter)
	return failure
}

// escapeDiscord puts a backslash before all that Discord's Markdown would act
// on. Links are broken too: inside one, a backslash would be shown.
func escapeDiscord(s string) string {
	var out strings.Builder
	atLineStart := true // only spaces and digits so far, so a heading, list or quote could open
	for i := range len(s) {
		c := s[i]
		inlineMarkup := strings.IndexByte("\\*_~`|<[@", c) >= 0
		blockMarkup := atLineStart && strings.IndexByte("#->.", c) >= 0
		link := strings.HasPrefix(s[i:], "://")
		if inlineMarkup || blockMarkup || link {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
		if c == '\n' {
			atLineStart = true
		} else if c != ' ' && c != '\t' && !lex.IsDigit(c) {
			atLineStart = false
		}
	}
	return out.String()
}
