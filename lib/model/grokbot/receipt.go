package grokbot

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/durable"
	"github.com/judge/judge/lib/model"
)

const receiptSuffix = ".pending.json"

const pendingRemedy = "`judge-grok reconcile` looks for its reply, `judge-grok abandon` gives it up"

// A Receipt stands for a task whose reply has not been seen. It holds nothing
// of the request's content.
type Receipt struct {
	TaskID string `json:"task_id"`
	// Cursor is the thread's last entry before the task; nil for an empty thread.
	Cursor    *string `json:"cursor"`
	CreatedAt string  `json:"created_at"`
	// Phase is "sent" once the server has confirmed delivery. In "sending", the
	// task may or may not have arrived. The bridge's receipts have none.
	Phase string `json:"phase,omitempty"`
	// BotKey finds the receipt under another spelling of the Bot's id.
	BotKey string `json:"bot_key,omitempty"`
	// Digest recognises the request, if it is shown again.
	Digest string `json:"digest,omitempty"`
	// Damaged says that the file is there but is no receipt.
	Damaged bool `json:"damaged,omitempty"`

	path string
}

func (b *Bot) newReceipt(id, cursor string, r model.Request) *Receipt {
	receipt := &Receipt{
		TaskID:    id,
		CreatedAt: time.Now().UTC().Format("2006-01-02T15:04:05.000000-07:00"),
		Phase:     "sending",
		BotKey:    b.foldedKey(),
		Digest:    digest(id, r),
		path:      b.file(fileKey(b.opts.BotID), receiptSuffix),
	}
	if cursor != "" {
		receipt.Cursor = &cursor
	}
	return receipt
}

func digest(id string, r model.Request) string {
	sum := sha256.Sum256([]byte(taskMessage(id, r)))
	return hex.EncodeToString(sum[:8])
}

// Pending returns the receipt that blocks the Bot, or nil. It takes no lock, so
// it also shows a task that another process is waiting for right now.
func (b *Bot) Pending() (*Receipt, error) {
	for _, key := range [...]string{fileKey(b.opts.BotID), b.foldedKey()} {
		if receipt, err := readReceipt(b.file(key, receiptSuffix)); receipt != nil || err != nil {
			return receipt, err
		}
	}
	files, _ := os.ReadDir(b.opts.StateDir) // it may not exist yet
	for _, f := range files {
		if !strings.HasSuffix(f.Name(), receiptSuffix) {
			continue
		}
		receipt, _ := readReceipt(filepath.Join(b.opts.StateDir, f.Name())) // it may be another Bot's
		if receipt != nil && receipt.BotKey == b.foldedKey() {
			return receipt, nil
		}
	}
	return nil, nil
}

func (b *Bot) refuseIfPending() error {
	receipt, err := b.Pending()
	switch {
	case err != nil || receipt == nil:
		return err
	case receipt.Damaged:
		return model.Errorf(model.Pending,
			"the receipt %s is damaged; once the Bot is idle, run `judge-grok abandon`", receipt.path)
	default:
		return model.Errorf(model.Pending,
			"task %s is still pending, so nothing was sent; %s", receipt.TaskID, pendingRemedy)
	}
}

func readReceipt(path string) (*Receipt, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, model.Errorf(model.Denied, "cannot read the Bot's receipt: %w; check state_dir", err)
	}
	receipt := &Receipt{path: path}
	if json.Unmarshal(text, receipt) != nil || receipt.TaskID == "" {
		return &Receipt{Damaged: true, path: path}, nil
	}
	return receipt, nil
}

func (r *Receipt) save() error {
	text, err := json.Marshal(r)
	if err == nil {
		err = durable.WriteFile(r.path, text)
	}
	if err != nil {
		return model.Errorf(model.Denied, "cannot write the Bot's receipt, so nothing was sent: %w", err)
	}
	return nil
}

func (r *Receipt) remove() error {
	if err := os.Remove(r.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return model.Errorf(model.Denied, "cannot clear the Bot's receipt: %w", err)
	}
	return nil
}
