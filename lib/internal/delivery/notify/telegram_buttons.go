package notify

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/delivery/transport"
	"github.com/judge/judge/lib/triage"
)

// telegramButtons puts a keyboard under a message, and reads the bot's updates for its presses.
type telegramButtons struct{ *telegram }

type telegramKeyboard struct {
	Rows [][]telegramButton `json:"inline_keyboard"`
}

type telegramButton struct {
	Text string `json:"text"`
	Data string `json:"callback_data,omitempty"`
	URL  string `json:"url,omitempty"`
}

// keyboardOf returns nil if there is nothing to press. The link's button names its host,
// since the message's text does not.
func keyboardOf(n triage.Notification) *telegramKeyboard {
	var rows [][]telegramButton
	if link, err := transport.ParseURL(n.Link); err == nil {
		rows = append(rows, []telegramButton{{Text: oneLine(link.Hostname()), URL: n.Link}})
	}
	var choices []telegramButton
	for _, b := range n.Buttons {
		choices = append(choices, telegramButton{Text: b.Label, Data: b.Token})
	}
	if len(choices) > 0 {
		rows = append(rows, choices)
	}
	if len(rows) == 0 {
		return nil
	}
	return &telegramKeyboard{Rows: rows}
}

func (t telegramButtons) Notify(ctx context.Context, n triage.Notification) (string, error) {
	message := newTelegramMessage(n)
	message.Keyboard = keyboardOf(n)
	reply, err := t.post(ctx, "sendMessage", message)
	// Telegram refuses a whole message for a link that it dislikes, as one to a host with no dot.
	if reply.Status == http.StatusBadRequest && n.Link != "" {
		n.Link = ""
		return t.Notify(ctx, n)
	}
	return t.sentID(reply, err)
}

func (t telegramButtons) Withdraw(ctx context.Context, deliveryID string, n triage.Notification) error {
	message := newTelegramMessage(n)
	message.Keyboard = &telegramKeyboard{Rows: [][]telegramButton{}}
	message.ID, _ = strconv.ParseInt(deliveryID, 10, 64)
	if message.ID == 0 {
		return nil // the send had no answer, so there is nothing to go by
	}
	reply, err := t.post(ctx, "editMessageText", message)
	// 400 is the answer for a message that was deleted, or that has this text already.
	if err != nil || reply.Status == http.StatusBadRequest {
		return err
	}
	return t.check(reply)
}

type telegramPoll struct {
	Offset  int64 `json:"offset,omitempty"`
	Limit   int   `json:"limit"`
	Timeout int   `json:"timeout"`
	// Allowed is empty for the usual kinds. Telegram would otherwise keep any earlier program's choice.
	Allowed [0]string `json:"allowed_updates"`
}

// updatesPerPage is the most that Telegram allows.
const updatesPerPage = 100

// Collect keeps no offset. Telegram starts from the oldest update that is not confirmed, and
// after an idle week it numbers afresh at random, so an old offset could confirm presses unread.
func (t telegramButtons) Collect(ctx context.Context, _ string, wait time.Duration, take triage.TakePresses) error {
	updates, more, err := t.getUpdates(ctx, telegramPoll{Limit: updatesPerPage, Timeout: int(wait.Seconds())})
	if err != nil {
		return err
	}
	var queries []gjson.Result
	for _, update := range updates {
		if query := update.Get("callback_query"); query.Exists() {
			queries = append(queries, query)
		}
	}
	presses, err := t.pressesOf(ctx, queries)
	if err != nil {
		return err
	}
	answers, err := take(triage.PressPage{Presses: presses, More: more})
	if err != nil || len(updates) == 0 {
		return err
	}
	// What is committed is finished even if the run is ending, or the next would take it again.
	ctx = context.WithoutCancel(ctx)
	t.answer(ctx, queries, answers)
	last := updates[len(updates)-1].Get("update_id").Int()
	_, _, err = t.getUpdates(ctx, telegramPoll{Offset: last + 1, Limit: 1})
	return err
}

const oneReaderOnly = "a bot's updates can have only one reader, and this bot has a webhook or another poller; " +
	"give judge a bot of its own, or set channels.telegram.buttons to false"

func (t telegramButtons) getUpdates(ctx context.Context, poll telegramPoll) (updates []gjson.Result, more bool, err error) {
	method := t.method("getUpdates")
	method.Patience = time.Duration(poll.Timeout) * time.Second
	reply, err := postJSON(ctx, method, poll)
	if err != nil {
		return nil, false, err
	}
	if reply.Status == http.StatusConflict {
		return nil, false, method.Refusal(reply, "Conflict", oneReaderOnly)
	}
	if err := t.check(reply); err != nil {
		return nil, false, err
	}
	updates = gjson.GetBytes(reply.Body, "result").Array()
	if reply.IsCut() && len(updates) > 1 {
		return updates[:len(updates)-1], true, nil // the last is torn, and begins the next page
	}
	return updates, len(updates) == poll.Limit, nil
}

func (t telegramButtons) pressesOf(ctx context.Context, queries []gjson.Result) ([]triage.Press, error) {
	if len(queries) == 0 {
		return nil, nil
	}
	owners, err := t.owners(ctx)
	if err != nil {
		return nil, err
	}
	presses := make([]triage.Press, len(queries))
	for i, query := range queries {
		presses[i] = triage.Press{
			Token:    query.Get("data").Str,
			Stranger: !slices.Contains(owners, query.Get("from.id").Int()),
		}
	}
	return presses, nil
}

// owners lists the users who may press. A private chat has the id of its user. A group or
// a channel may be open to anybody, so there they are its administrators.
func (t telegramButtons) owners(ctx context.Context) ([]int64, error) {
	if user, _ := strconv.ParseInt(t.chat, 10, 64); user > 0 {
		return []int64{user}, nil
	}
	reply, err := t.post(ctx, "getChatAdministrators", telegramRequest{})
	if err != nil {
		return nil, err
	}
	var owners []int64
	for _, id := range gjson.GetBytes(reply.Body, "result.#.user.id").Array() {
		owners = append(owners, id.Int())
	}
	return owners, t.check(reply)
}

// answer stops the spinner on each button that was pressed. Telegram refuses a late answer, which
// under cron is the rule, and the edited message says the same. So a failure is not told.
func (t telegramButtons) answer(ctx context.Context, queries []gjson.Result, answers []string) {
	type callbackAnswer struct {
		ID   string `json:"callback_query_id"`
		Text string `json:"text"`
	}
	const allAnswers = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, allAnswers)
	defer cancel()
	for i, text := range answers {
		if text != "" {
			_, _ = postJSON(ctx, t.method("answerCallbackQuery"), callbackAnswer{ID: queries[i].Get("id").Str, Text: text})
		}
	}
}

// probe also looks for a webhook. It does not poll, which would end the poll of a running judge.
func (t telegramButtons) probe(ctx context.Context) error {
	if err := t.telegram.probe(ctx); err != nil {
		return err
	}
	reply, err := postJSON(ctx, t.method("getWebhookInfo"), struct{}{})
	if gjson.GetBytes(reply.Body, "result.url").Str != "" {
		return errors.New(oneReaderOnly)
	}
	return err
}
