package testenv

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// What the fake Telegram knows: one bot, its user's private chat, and a group that this user runs.
const (
	TelegramToken = "123456:AAE-s3cr3t-T0KEN"
	TelegramUser  = 42
	TelegramGroup = -1001234567890
)

// Telegram is a fake of the Bot API's messages, keyboards and updates, as they are documented.
type Telegram struct {
	URL string

	mu       sync.Mutex
	messages []TelegramMessage
	updates  []telegramUpdate // those not confirmed
	nextID   int64
	answers  []string
	webhook  string
	polls    int
	// changed is closed at each update and each poll, which ends any poll that waits.
	changed chan struct{}
}

// A TelegramMessage is one that the bot has sent, as it now stands.
type TelegramMessage struct {
	ID     int64       `json:"message_id"`
	ChatID json.Number `json:"chat_id"`
	Text   string      `json:"text"`
	Markup struct {
		Rows [][]TelegramButton `json:"inline_keyboard"`
	} `json:"reply_markup"`
}

// A TelegramButton has either Data or a URL.
type TelegramButton struct {
	Text string `json:"text"`
	Data string `json:"callback_data"`
	URL  string `json:"url"`
}

// Buttons lists those under the message.
func (m TelegramMessage) Buttons() []TelegramButton { return slices.Concat(m.Markup.Rows...) }

type telegramUpdate struct {
	id   int64
	json string
}

type telegramCall struct {
	TelegramMessage
	Offset  int64  `json:"offset"`
	Limit   int    `json:"limit"`
	Timeout int    `json:"timeout"`
	QueryID string `json:"callback_query_id"`
}

// A telegramRefusal is an answer with ok: false.
type telegramRefusal struct {
	status      int
	description string
}

func badRequest(why string) *telegramRefusal {
	return &telegramRefusal{status: http.StatusBadRequest, description: "Bad Request: " + why}
}

// StartTelegram runs the fake until the test ends.
func StartTelegram(t testing.TB) *Telegram {
	tg := &Telegram{nextID: 700_000_000, changed: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(tg.serve))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	tg.URL = server.URL
	return tg
}

func (tg *Telegram) serve(w http.ResponseWriter, r *http.Request) {
	result, refusal := tg.call(r)
	if refusal == nil {
		fmt.Fprintf(w, `{"ok":true,"result":%s}`, result)
		return
	}
	w.WriteHeader(refusal.status)
	fmt.Fprintf(w, `{"ok":false,"error_code":%d,"description":%q}`, refusal.status, refusal.description)
}

func (tg *Telegram) call(r *http.Request) (result string, refusal *telegramRefusal) {
	method, isKnown := strings.CutPrefix(r.URL.Path, "/bot"+TelegramToken+"/")
	if !isKnown {
		return "", &telegramRefusal{status: http.StatusUnauthorized, description: "Unauthorized"}
	}
	var c telegramCall
	if json.NewDecoder(r.Body).Decode(&c) != nil {
		return "", badRequest("can't parse JSON")
	}
	tg.mu.Lock()
	defer tg.mu.Unlock()
	switch method {
	case "getUpdates":
		return tg.getUpdates(r, c)
	case "getWebhookInfo":
		return fmt.Sprintf(`{"url":%q}`, tg.webhook), nil
	case "answerCallbackQuery":
		tg.answers = append(tg.answers, c.Text)
		return "true", nil
	}
	chat, _ := c.ChatID.Int64()
	switch {
	case chat != TelegramUser && chat != TelegramGroup:
		return "", badRequest("chat not found")
	case method == "getChat":
		return fmt.Sprintf(`{"id":%d}`, chat), nil
	case method == "getChatAdministrators" && chat == TelegramUser:
		return "", badRequest("there are no administrators in the private chat")
	case method == "getChatAdministrators":
		return fmt.Sprintf(`[{"status":"creator","user":{"id":%d}}]`, TelegramUser), nil
	case method == "sendMessage" || method == "editMessageText":
		return tg.write(c.TelegramMessage, method == "sendMessage")
	}
	return "", &telegramRefusal{status: http.StatusNotFound, description: "Not Found"}
}

func (tg *Telegram) write(m TelegramMessage, isNew bool) (string, *telegramRefusal) {
	const longestData = 64
	for _, b := range m.Buttons() {
		link, err := url.Parse(b.URL)
		if b.URL != "" && (err != nil || !strings.Contains(link.Hostname(), ".")) {
			return "", badRequest("inline keyboard button URL is invalid: Wrong HTTP URL")
		}
		if b.URL == "" && (b.Data == "" || len(b.Data) > longestData) {
			return "", badRequest("BUTTON_DATA_INVALID")
		}
	}
	i := slices.IndexFunc(tg.messages, func(old TelegramMessage) bool { return old.ID == m.ID && old.ChatID == m.ChatID })
	switch {
	case m.Text == "":
		return "", badRequest("message text is empty")
	case isNew:
		tg.nextID++
		m.ID = tg.nextID
		tg.messages = append(tg.messages, m)
	case i < 0:
		return "", badRequest("message to edit not found")
	case tg.messages[i].Text == m.Text && slices.Equal(tg.messages[i].Buttons(), m.Buttons()):
		return "", badRequest("message is not modified")
	default:
		tg.messages[i] = m
	}
	return fmt.Sprintf(`{"message_id":%d}`, m.ID), nil
}

func (tg *Telegram) getUpdates(r *http.Request, c telegramCall) (string, *telegramRefusal) {
	if tg.webhook != "" {
		why := "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first"
		return "", &telegramRefusal{status: http.StatusConflict, description: why}
	}
	tg.polls++
	poll := tg.polls
	tg.change()
	tg.updates = slices.DeleteFunc(tg.updates, func(u telegramUpdate) bool { return u.id < c.Offset })
	if changed := tg.changed; len(tg.updates) == 0 {
		tg.mu.Unlock()
		select {
		case <-changed:
		case <-r.Context().Done():
		case <-time.After(time.Duration(c.Timeout) * time.Second):
		}
		tg.mu.Lock()
	}
	if poll != tg.polls && c.Timeout > 0 {
		why := "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running"
		return "", &telegramRefusal{status: http.StatusConflict, description: why}
	}
	const mostUpdates = 100
	var page []string
	for _, u := range tg.updates[:min(len(tg.updates), cmp.Or(c.Limit, mostUpdates), mostUpdates)] {
		page = append(page, u.json)
	}
	return "[" + strings.Join(page, ",") + "]", nil
}

func (tg *Telegram) change() {
	close(tg.changed)
	tg.changed = make(chan struct{})
}

func (tg *Telegram) add(kind, object string) {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	tg.nextID++
	update := fmt.Sprintf(`{"update_id":%d,%q:%s}`, tg.nextID, kind, object)
	tg.updates = append(tg.updates, telegramUpdate{id: tg.nextID, json: update})
	tg.change()
}

// Press has a user press a button with this data. As on Telegram, no message need have one.
func (tg *Telegram) Press(user int64, data string) {
	tg.add("callback_query", fmt.Sprintf(`{"id":"4382","from":{"id":%d},"chat_instance":"1","data":%s}`, user, strconv.Quote(data)))
}

// Write has a user send the bot a message.
func (tg *Telegram) Write(user int64, text string) {
	tg.add("message", fmt.Sprintf(`{"from":{"id":%d},"chat":{"id":%[1]d},"text":%s}`, user, strconv.Quote(text)))
}

// IdleForAWeek drops all updates, and numbers the next ones lower than any so far.
func (tg *Telegram) IdleForAWeek() {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	tg.updates = nil
	tg.nextID /= 2
}

// SetWebhook gives the bot a webhook, or with "" takes it away. Nothing is ever sent to it.
func (tg *Telegram) SetWebhook(address string) {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	tg.webhook = address
}

// DeleteMessages empties the chats, as their users may.
func (tg *Telegram) DeleteMessages() {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	tg.messages = nil
}

// Messages returns all that the chats show, oldest first.
func (tg *Telegram) Messages() []TelegramMessage {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	return slices.Clone(tg.messages)
}

// Answers returns the texts with which presses were answered.
func (tg *Telegram) Answers() []string {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	return slices.Clone(tg.answers)
}

// Unconfirmed counts the updates that the next poll would bring.
func (tg *Telegram) Unconfirmed() int {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	return len(tg.updates)
}
