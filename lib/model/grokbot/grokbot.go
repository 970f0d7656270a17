// Package grokbot reaches a Grok Bot through the user's own MCP server, which
// holds the login.
//
// A Bot is a chat, not an API: a message cannot be taken back, and replies come
// when they come. So each request is a task with a unique id, sent once, and
// only a reply that is complete and marked with that id counts. While a task's
// outcome is unknown, a receipt on disk blocks the Bot. The lock and the receipt
// are Grok Judge Bridge's own files, so the two programs can share a Bot.
package grokbot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/randomid"
	"github.com/judge/judge/lib/model"
	"github.com/judge/judge/lib/model/internal/size"
)

// Name is what a Bot's replies give as their model.
const Name = "grok-bot"

// DefaultTimeout is that of Options with none.
const DefaultTimeout = 180 * time.Second

// Options say which Bot to ask, and how.
type Options struct {
	BotID string
	// Command starts the MCP server, which offers gbot_send and gbot_thread on
	// stdio. No shell is run.
	Command []string
	// StateDir holds the lock and the receipt. It must be absolute.
	StateDir string
	// Timeout covers a whole call: the lock, start-up, sending and reading.
	Timeout time.Duration
	// Poll is the pause between reads of the thread; a second by default.
	Poll time.Duration
}

// A Bot is a model.Model. It starts its server when first asked and keeps it
// until Close. Its failures must not be retried: the task may have arrived.
type Bot struct {
	opts   Options
	turn   chan struct{} // held, in this process, by whoever may use server
	server *server
	alive  context.Context
	end    context.CancelFunc
}

// New checks the options. It touches neither the disk nor the Bot.
func New(o Options) (*Bot, error) {
	const idCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	unusable := func(arg string) bool { return arg == "" || strings.ContainsRune(arg, 0) }
	switch {
	case o.BotID == "" || len(o.BotID) > 200 || strings.Trim(o.BotID, idCharacters) != "":
		return nil, errors.New("bot_id: must be 1 to 200 letters, digits, _ or -")
	case len(o.Command) == 0 || slices.ContainsFunc(o.Command, unusable):
		return nil, errors.New(
			`mcp_command: must be an array of strings, none empty, like ["node","/path/to/server.mjs"]`)
	case !filepath.IsAbs(o.StateDir):
		return nil, errors.New("state_dir: must be an absolute path")
	}
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.Poll = cmp.Or(o.Poll, time.Second)
	alive, end := context.WithCancel(context.Background())
	return &Bot{opts: o, turn: make(chan struct{}, 1), alive: alive, end: end}, nil
}

// Options returns those in force, defaults included.
func (b *Bot) Options() Options {
	o := b.opts
	o.Command = slices.Clone(o.Command)
	return o
}

// Conversation names the chat that tasks go to. With Close, it tells a caller
// that the Bot queues and times its own calls, and must not be asked twice.
func (b *Bot) Conversation() string { return b.opts.BotID }

// Complete sends r once and waits for its answer. If ctx ends after the send,
// it returns at once but the wait goes on, until the timeout or Close, so that
// an impatient caller does not leave the Bot blocked.
func (b *Bot) Complete(ctx context.Context, r model.Request) (model.Reply, error) {
	if n := size.Reply(r.Schema); n > maxEntry {
		return model.Reply{}, model.Errorf(model.TooLarge,
			"the answer would be about %d characters, and only %d of a Bot's reply can be read; ask fewer questions at once",
			n, maxEntry)
	}
	reply := model.Reply{Model: Name, TaskID: randomid.Task()}
	var payload string
	done := make(chan error, 1)
	go func() {
		done <- b.exclusively(ctx, func(task context.Context) (err error) {
			payload, err = b.exchange(ctx, task, reply.TaskID, r)
			return err
		})
	}()
	select {
	case <-ctx.Done():
		return reply, ctx.Err()
	case err := <-done:
		if err == nil {
			reply.JSON, err = r.Accept(payload)
		}
		return reply, err
	}
}

// exchange is one task, under the lock. The caller's context counts only until
// the send.
func (b *Bot) exchange(caller, ctx context.Context, id string, r model.Request) (string, error) {
	if err := b.refuseIfPending(); err != nil {
		return "", err
	}
	before, err := b.readThreadEnd(ctx)
	if err != nil {
		return "", err
	}
	// A task that times out blocks the Bot, so one that has little chance is not sent.
	const enoughForAReply = 30 * time.Second
	deadline, _ := ctx.Deadline()
	if time.Until(deadline) < min(b.opts.Timeout/4, enoughForAReply) {
		return "", model.Errorf(model.Timeout,
			"too little time was left to hear from the Bot, so nothing was sent; try again or raise timeout_seconds")
	}
	if err := caller.Err(); err != nil {
		return "", err
	}
	receipt := b.newReceipt(id, before.Cursor, r)
	if err := receipt.save(); err != nil {
		return "", err
	}
	accepted, refusal := b.send(ctx, id, r)
	switch {
	case refusal != nil:
		return "", errors.Join(refusal, receipt.remove())
	case accepted:
		receipt.Phase = "sent"
		_ = receipt.save() // the one on disk blocks the Bot just as well
	}
	return b.collect(ctx, receipt)
}

// collect waits for the reply that a receipt stands for, and then clears it.
func (b *Bot) collect(ctx context.Context, receipt *Receipt) (string, error) {
	payload, err := b.await(ctx, receipt)
	if err != nil {
		return "", fmt.Errorf("%w; task %s stays pending: %s", err, receipt.TaskID, pendingRemedy)
	}
	return payload, receipt.remove()
}

// Reconcile waits for the reply to the pending task, sending nothing, and
// clears the receipt on seeing it whole. The reply's text is not validated. With
// nothing pending, the receipt is nil. If r is not nil, it must be the request
// that is pending.
func (b *Bot) Reconcile(ctx context.Context, r *model.Request) (receipt *Receipt, reply string, err error) {
	err = b.exclusively(ctx, func(task context.Context) error {
		task, cancel := context.WithCancel(task)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		receipt, err = b.Pending()
		switch {
		case err != nil || receipt == nil:
			return err
		case receipt.Damaged:
			return b.refuseIfPending()
		case r != nil && receipt.Digest != "" && receipt.Digest != digest(receipt.TaskID, *r):
			return model.Errorf(model.Pending,
				"task %s was for another request; give the same one, or none", receipt.TaskID)
		}
		reply, err = b.collect(task, receipt)
		return err
	})
	return receipt, reply, err
}

// Abandon clears the receipt without looking for a reply, and returns it. It
// waits for the lock, so it cannot take away a task that is still being awaited.
func (b *Bot) Abandon(ctx context.Context) (receipt *Receipt, err error) {
	err = b.exclusively(ctx, func(context.Context) error {
		receipt, err = b.Pending()
		if err != nil || receipt == nil {
			return err
		}
		return receipt.remove()
	})
	return receipt, err
}

// Check starts the server and reads the Bot's thread, which tests the login and
// the Bot's id. It sends nothing.
func (b *Bot) Check(ctx context.Context) error {
	return b.exclusively(ctx, func(task context.Context) error {
		_, err := b.readThreadEnd(task)
		return err
	})
}

// Close ends the server. A task that is still awaited keeps its receipt.
func (b *Bot) Close() error {
	b.end()
	b.turn <- struct{}{}
	defer func() { <-b.turn }()
	b.disconnect()
	return nil
}
