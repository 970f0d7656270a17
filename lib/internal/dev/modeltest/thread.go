package modeltest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// The real server's limits.
const (
	maxEntry     = 20_000
	maxCall      = 200_000
	maxUpstream  = 2 << 20
	maxLimit     = 200
	defaultLimit = 40
)

type readArgs struct {
	Target string  `json:"target"`
	Limit  int     `json:"limit,omitempty"`
	Full   bool    `json:"full,omitempty"`
	After  *string `json:"after,omitempty"`
}

type readResult struct {
	Cursor   string        `json:"cursor"`
	GapReset bool          `json:"gapReset"`
	Entries  *[]shownEntry `json:"entries,omitempty"`
}

type shownEntry struct {
	ID         string `json:"id"`
	Kind       string `json:"kind"`
	Role       string `json:"role,omitempty"`
	Text       string `json:"text"`
	Truncated  bool   `json:"truncated"`
	FullLength int    `json:"fullLength"`
}

func (b bot) read(t *thread, in readArgs) (out readResult, err error) {
	emptyCursor := in.After != nil && *in.After == ""
	if in.Limit > maxLimit || emptyCursor {
		return out, errors.New("invalid arguments")
	}
	if t.FailingReads > 0 {
		t.FailingReads--
		return out, errors.New("fetch failed")
	}
	window := b.visible(t)
	window = window[max(len(window)-cmp.Or(in.Limit, defaultLimit), 0):]
	size := 0
	for _, e := range window {
		size += len(e.Text)
		out.Cursor = e.ID
	}
	if size > maxUpstream {
		return readResult{}, errors.New("response too large")
	}
	if in.After != nil {
		i := slices.IndexFunc(window, func(e shownEntry) bool { return e.ID == *in.After })
		window = window[i+1:]
		out.GapReset = i < 0
	}
	if !in.Full {
		return out, nil
	}
	room := maxCall
	for i := range window {
		e := &window[i]
		shown := min(len(e.Text), maxEntry, room)
		if shown < len(e.Text) {
			e.Text = e.Text[:shown]
			e.Truncated = true
		}
		room -= shown
	}
	t.age()
	out.Entries = &window
	return out, nil
}

func (b bot) visible(t *thread) []shownEntry {
	_, err := os.Stat(filepath.Join(b.dir, ReleaseFile))
	released := err == nil
	shown := []shownEntry{}
	for i, e := range t.Entries {
		if e.Growing > 0 {
			e.Text = e.Text[:len(e.Text)*2/3]
		}
		if e.Held && !released {
			continue
		}
		shown = append(shown, shownEntry{
			ID:         fmt.Sprint("t", i),
			Kind:       e.Kind,
			Role:       e.Role,
			Text:       e.Text,
			Truncated:  e.Cut,
			FullLength: len(e.Text),
		})
	}
	return shown
}

// age follows a full read: each reply that is still being written gets nearer its end.
func (t *thread) age() {
	t.Unread = false
	for i := range t.Entries {
		if e := &t.Entries[i]; e.Growing > 0 {
			e.Growing--
			t.Unread = true
		}
	}
}
