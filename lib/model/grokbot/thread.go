package grokbot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/model"
)

// The server's limits.
const (
	maxEntry  = 20_000 // UTF-16 units of one entry's text
	maxWindow = 200    // entries
)

// firstWindow is enough entries for a task, its reply and a little chat.
const firstWindow = 4

// A page is the end of the Bot's thread.
type page struct {
	Cursor  string
	Gap     bool // the entry that it was to start after is out of the window
	Entries []entry
}

type entry struct {
	id, text  string
	fromBot   bool
	truncated bool
	streaming bool
	length    int // before truncation
}

type threadArgs struct {
	Target string `json:"target"`
	Limit  int    `json:"limit"`
	Full   bool   `json:"full"`
	After  string `json:"after,omitempty"`
}

func (b *Bot) read(ctx context.Context, args threadArgs) (page, error) {
	args.Target = b.opts.BotID
	data, err := call(ctx, b, "gbot_thread", args)
	if err != nil {
		return page{}, err
	}
	p, listed := parsePage(data)
	if args.Full && !listed {
		return page{}, model.Errorf(model.Unavailable, "the MCP server's thread has no list of entries")
	}
	return p, nil
}

func parsePage(data gjson.Result) (p page, listed bool) {
	first := func(v gjson.Result, kind gjson.Type, paths ...string) gjson.Result {
		for _, path := range paths {
			if found := v.Get(path); found.Type == kind {
				return found
			}
		}
		return gjson.Result{}
	}
	p = page{Cursor: data.Get("cursor").Str, Gap: data.Get("gapReset").Bool()}
	list := first(data, gjson.JSON, "entries", "thread.entries", "transcript.entries")
	for _, e := range list.Array() {
		role := e.Get("role").Str
		looksLikeBot := role == "assistant" || role == "agent" || e.Get("kind").Str == "send-message"
		p.Entries = append(p.Entries, entry{
			id:        e.Get("id").Str,
			text:      first(e, gjson.String, "text", "content", "message.content", "message.text").Str,
			fromBot:   role != "user" && looksLikeBot,
			truncated: e.Get("truncated").Bool(),
			streaming: e.Get("isStreaming").Bool(),
			length:    int(e.Get("fullLength").Int()),
		})
	}
	return p, list.IsArray()
}

// readThreadEnd reads where the thread ends. It tries a few times, as a server that was
// kept from an earlier task may have died since.
func (b *Bot) readThreadEnd(ctx context.Context) (p page, err error) {
	const attempts = 3
	for i := range attempts {
		if p, err = b.read(ctx, threadArgs{Limit: 1}); err == nil {
			return p, nil
		}
		if isUnknownBot(refusalOf(model.Request{}, err)) {
			return p, model.Errorf(model.Denied,
				"the MCP server knows no single Bot called %s; check bot_id", b.opts.BotID)
		}
		if model.CodeOf(err) == model.Denied || i == attempts-1 {
			break
		}
		if clock.Sleep(ctx, time.Duration(i)*b.opts.Poll) != nil {
			break
		}
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return p, model.Errorf(model.Timeout,
			"the Bot's MCP server did not answer within %v, and nothing was sent", b.opts.Timeout)
	}
	return p, fmt.Errorf("cannot read the Bot's thread, so nothing was sent: %w", err)
}

// await reads the thread until the task's reply is whole. Reading is harmless,
// so a failed read is tried again until the deadline.
func (b *Bot) await(ctx context.Context, receipt *Receipt) (string, error) {
	w := window{size: firstWindow}
	if receipt.Cursor != nil {
		w.start = *receipt.Cursor
	}
	var lastFailure error
	for {
		p, err := b.read(ctx, threadArgs{Limit: w.size, Full: true, After: cmp.Or(w.skipTo, w.start)})
		wait := b.opts.Poll
		if err != nil {
			w.narrow()
		} else {
			payload, found, err := findReply(receipt.TaskID, p.Entries)
			if found || err != nil {
				return payload, err
			}
			if w.adjust(receipt.TaskID, p) {
				wait = 0
			}
		}
		if ctx.Err() == nil {
			lastFailure = err
		}
		if clock.Sleep(ctx, wait) != nil {
			return "", b.gaveUp(ctx, lastFailure)
		}
	}
}

func (b *Bot) gaveUp(ctx context.Context, lastFailure error) error {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case lastFailure != nil:
		return model.Errorf(model.Timeout,
			"the Bot's thread could not be read within %v: %w", b.opts.Timeout, lastFailure)
	}
	return model.Errorf(model.Timeout, "the Bot gave no complete reply within %v", b.opts.Timeout)
}

// A window is how much of the thread to ask for. The server has no paging, and
// fails if the last size entries are over 2 MiB, wherever the reader starts; so
// the window is kept as small as will reach back to the task.
type window struct {
	size   int
	worked int    // the last size that could be read
	start  string // the last entry before the task; it stays, as entries grow in place
	skipTo string // where to start on the next read only
}

// narrow follows a failed read, whose cause may be the size.
func (w *window) narrow() {
	if w.worked >= w.size {
		w.worked = 0
	}
	w.size = max((w.worked+w.size)/2, 1)
	w.skipTo = ""
}

// adjust follows a read that lacks the reply, and reports whether another read
// would show more right now.
func (w *window) adjust(taskID string, p page) bool {
	skipped := w.skipTo
	w.worked = w.size
	w.skipTo = ""
	sawTask := slices.ContainsFunc(p.Entries, func(e entry) bool {
		return !e.fromBot && strings.Contains(e.text, taskID)
	})
	mayStartEarlier := (p.Gap || w.start == "") && len(p.Entries) >= w.size
	if !sawTask && mayStartEarlier && w.size < maxWindow {
		w.size = min(2*w.size, maxWindow)
		return true
	}
	// One read returns a limited amount of text, oldest entries first. If later
	// entries were cut for that reason, the next read starts at them.
	if i := slices.IndexFunc(p.Entries, entry.cutByReadLimit); i > 0 && !p.Gap && p.Entries[i-1].id != skipped {
		w.skipTo = p.Entries[i-1].id
	}
	return w.skipTo != ""
}

// cutByReadLimit reports whether e was cut by the limit on a whole read, and not for its own size.
func (e entry) cutByReadLimit() bool { return e.truncated && e.length <= maxEntry }
