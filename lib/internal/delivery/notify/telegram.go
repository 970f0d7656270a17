package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/triage"
)

var telegramText = format{limit: 4096, size: inUTF16, escape: escapeTelegram}

type telegram struct {
	bot  endpoint
	chat string
	// movedTo is the chat's new id, once a group has become a supergroup.
	movedTo atomic.Int64
}

func newTelegram(c config.Telegram) (Channel, error) {
	token, err := required("telegram", "token", c.Token, "the token that @BotFather gave you")
	if err != nil {
		return Channel{}, err
	}
	token = strings.TrimPrefix(strings.TrimSpace(token), "bot")
	if strings.ContainsAny(token, "/?#% \t\r\n") {
		return Channel{}, errors.New("channels.telegram.token: give only the token, which looks like 123456:ABC-def")
	}
	chat := strings.TrimSpace(c.ChatID)
	if chat == "" {
		return Channel{}, errors.New("channels.telegram.chat_id is missing; " +
			"write to your bot, then find chat.id in its getUpdates (see docs/reference/channels.md)")
	}
	if _, err := strconv.ParseInt(chat, 10, 64); err != nil && chat[0] != '@' {
		return Channel{}, errors.New("channels.telegram.chat_id: give the chat's number, or a channel's @name")
	}
	base, err := transport.ParseURL(cmp.Or(c.BaseURL, "https://api.telegram.org"))
	if err != nil {
		return Channel{}, fmt.Errorf("channels.telegram.base_url: %w", err)
	}
	_, key, _ := strings.Cut(token, ":")
	service := transport.Service{Secrets: append([]string{token, key}, transport.SecretsOf(base)...)}
	t := &telegram{bot: endpoint{Service: service, url: base.JoinPath("bot" + token)}, chat: chat}
	channel := Channel{
		Name:     "telegram",
		Target:   base.Host + " " + chat,
		Where:    base.Host,
		Chat:     true,
		Notifier: t,
		Probe:    t.probe,
	}
	if c.Buttons {
		buttons := telegramButtons{telegram: t}
		channel.Notifier = buttons
		channel.Probe = buttons.probe
	}
	return channel, nil
}

// A telegramRequest has the parameters of any method that is about the chat. There is no
// parse_mode, so no character in a text is markup.
type telegramRequest struct {
	ChatID   string            `json:"chat_id"`
	ID       int64             `json:"message_id,omitempty"`
	Text     string            `json:"text,omitempty"`
	Preview  telegramPreview   `json:"link_preview_options,omitzero"`
	Keyboard *telegramKeyboard `json:"reply_markup,omitempty"`
}

type telegramPreview struct {
	Disabled bool `json:"is_disabled"`
}

func newTelegramMessage(n triage.Notification) telegramRequest {
	return telegramRequest{
		Text:    telegramText.fit(titleAndBody(n)),
		Preview: telegramPreview{Disabled: true}, // a preview fetches the link, which can use it up
	}
}

func (t *telegram) Notify(ctx context.Context, n triage.Notification) (string, error) {
	return t.sentID(t.post(ctx, "sendMessage", newTelegramMessage(n)))
}

// post calls a method on the chat, and follows a group that has become a supergroup.
func (t *telegram) post(ctx context.Context, method string, request telegramRequest) (transport.Reply, error) {
	send := func() (transport.Reply, error) {
		request.ChatID = t.chat
		if id := t.movedTo.Load(); id != 0 {
			request.ChatID = strconv.FormatInt(id, 10)
		}
		return postJSON(ctx, t.method(method), request)
	}
	reply, err := send()
	if id := newChatID(reply); id != 0 {
		t.movedTo.Store(id)
		return send()
	}
	return reply, err
}

// sentID reads the answer to sendMessage.
func (t *telegram) sentID(reply transport.Reply, err error) (string, error) {
	if err != nil {
		return "", err
	}
	if err := t.check(reply); err != nil {
		return "", err
	}
	return gjson.GetBytes(reply.Body, "result.message_id").String(), nil
}

func (t *telegram) probe(ctx context.Context) error {
	reply, err := postJSON(ctx, t.method("getChat"), telegramRequest{ChatID: t.chat})
	if err != nil {
		return err
	}
	if id := newChatID(reply); id != 0 {
		return fmt.Errorf("the group has a new id; set channels.telegram.chat_id to %d", id)
	}
	return t.check(reply)
}

func (t *telegram) method(name string) endpoint {
	return endpoint{Service: t.bot.Service, url: t.bot.url.JoinPath(name)}
}

// newChatID is the id of the supergroup that the chat has become, or 0.
func newChatID(r transport.Reply) int64 {
	return gjson.GetBytes(r.Body, "parameters.migrate_to_chat_id").Int()
}

func (t *telegram) check(r transport.Reply) error {
	if r.OK() {
		if !gjson.GetBytes(r.Body, "ok").Bool() {
			return foreignReply("Telegram", "telegram.base_url")
		}
		return nil
	}
	remedy := "check channels.telegram.chat_id, and that the chat has started the bot and not blocked it"
	if r.Status == http.StatusUnauthorized || r.Status == http.StatusNotFound {
		remedy = "check channels.telegram.token with @BotFather"
	}
	failure := t.bot.Refusal(r, gjson.GetBytes(r.Body, "description").Str, remedy)
	wait := transport.Seconds(gjson.GetBytes(r.Body, "parameters.retry_after").Float())
	failure.RetryAfter = max(failure.RetryAfter, wait)
	return failure
}

// escapeTelegram puts an invisible joiner into each @name and /command, which
// Telegram finds even in plain text. Addresses and paths stay as they are.
func escapeTelegram(s string) string {
	const wordJoiner = "\u2060"
	var out strings.Builder
	for i := range len(s) {
		out.WriteByte(s[i])
		if opensMentionOrCommand(s, i) {
			out.WriteString(wordJoiner)
		}
	}
	return out.String()
}

func opensMentionOrCommand(s string, i int) bool {
	isSign := s[i] == '@' || s[i] == '/'
	beforeWord := i+1 < len(s) && isWordByte(s[i+1])
	if !isSign || !beforeWord {
		return false
	}
	if i == 0 {
		return true
	}
	previous := s[i-1]
	inURL := s[i] == '/' && (previous == '/' || previous == ':')
	return !isWordByte(previous) && !inURL
}
