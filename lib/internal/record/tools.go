package record

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/jsonvalue"
	"github.com/judge/judge/lib/triage"
)

// This file reads the records that other tools write, by their layouts.

// AppendMessages appends the messages of a JSON object. A plain record is one. A
// tool's may list several, or be none: skipped counts those such as receipts.
// Beside an error it returns the messages that could be read.
func (l Layout) AppendMessages(list []triage.Message, raw []byte) (_ []triage.Message, skipped int, err error) {
	obj := parseObject(raw, make([]member, 0, usualMembers))
	if l.mayHaveLayout(obj) {
		// Only a copy goes to the layouts, so that a plain record's members stay on the stack.
		copied := object{text: string(raw), members: make([]member, len(obj.members))}
		copy(copied.members, obj.members)
		if entries, reader := l.entries(raw, copied); reader != nil {
			return l.appendEntries(list, entries, reader, raw, copied)
		}
	}
	m, err := l.plain(raw, obj)
	if err != nil {
		return list, 0, err
	}
	return append(list, m), 0, nil
}

func (l Layout) mayHaveLayout(obj object) bool {
	for i := range obj.members {
		for _, keys := range l.Tools.Telling(obj.members[i].key) {
			if obj.hasAll(keys) {
				return !obj.isOurs()
			}
		}
	}
	return false
}

func (o object) hasAll(keys []string) bool {
	for _, key := range keys {
		if !o.has(key) {
			return false
		}
	}
	return true
}

func (l Layout) appendEntries(
	list []triage.Message, entries []layout.Entry, reader *layout.Reader, raw []byte, obj object,
) (_ []triage.Message, skipped int, err error) {
	// A document may name the source of all its records. A logger's "source" is
	// its own, unless it stands beside an "item_id", as in a call over MCP.
	source := ""
	if !reader.OwnKeys || obj.has(keyItemID) {
		source = obj.get("source", false).Str
	}
	for i := range entries {
		e := &entries[i]
		if e.Skip {
			skipped++
			continue
		}
		e.Message.Source = source
		e.Message.Raw = raw
		own := obj
		if len(e.Record) != len(raw) {
			e.Message.Raw = []byte(e.Record)
			own = parseObject(e.Message.Raw, nil)
		}
		if fault := l.adopt(&e.Message, own); fault != nil {
			err = cmp.Or(err, fault)
			continue
		}
		list = append(list, e.Message)
	}
	return list, skipped, err
}

// entries returns a record's layout with what that reads in it, or nil for a plain record.
func (l Layout) entries(raw []byte, obj object) ([]layout.Entry, *layout.Reader) {
	reader := l.Tools.Find(obj.text, obj.has)
	if reader == nil {
		return nil, nil
	}
	entries := reader.Read(obj.text, l.zone())
	// A text that the user finds in the document itself makes that one message.
	isDocument := len(entries) == 0 || len(entries[0].Record) != len(raw)
	if isDocument && l.Text != "" && gjson.Get(obj.text, l.Text).Exists() {
		inRecord := len(entries) > 0 && gjson.Get(entries[0].Record, l.Text).Exists()
		if !inRecord {
			return nil, nil
		}
	}
	return entries, reader
}

// isOurs reports whether a record is in judge's own form, whatever other keys it has kept.
func (o object) isOurs() bool {
	hasID := jsonvalue.Scalar(o.get(keyItemID, false)) != ""
	return hasID && (o.get(keyText, false).Str != "" || o.has(keyRevision))
}

// adopt completes a message that a layout has read from obj.
func (l Layout) adopt(m *triage.Message, obj object) error {
	r := &m.Reading
	if r.State != "" || (r.Severity != "" && m.Thread != "") {
		// The same words are news when they are resolved, or critical.
		m.Revision = triage.Hash(m.Subject, m.Text, string(r.Severity), string(r.State), r.Episode)
	}
	if l.HasPaths() {
		if err := l.overrule(m, obj); err != nil {
			return err
		}
	}
	if m.Text == "" && m.Subject == "" {
		return &LayoutError{
			Cause:  fmt.Sprintf("no text where the layout %s has it (the record has: %s)", r.Layout, listKeys(m.Raw)),
			Remedy: "name another with --layout, or point --text-path at the text",
		}
	}
	m.Raw = l.setAside(m, obj)
	return nil
}

// overrule applies the user's paths. The message then has the identity that they
// alone would give it, so a command keeps its ids whether or not a layout knows its input.
func (l Layout) overrule(m *triage.Message, obj object) error {
	plain, err := l.plain(m.Raw, obj)
	isReadable := err == nil
	if !isReadable && l.Text == "" {
		withText := object{members: append(slices.Clip(obj.members), emptyText())}
		plain, err = l.plain(m.Raw, withText)
	}
	if err != nil {
		return err
	}
	if l.Text != "" {
		m.Text = plain.Text
	}
	if l.From != "" {
		m.From = cmp.Or(plain.From, m.From)
	}
	if l.Time != "" && !plain.ReceivedAt.IsZero() {
		m.ReceivedAt = plain.ReceivedAt
	}
	hasIdentity := plain.ItemID != "" || !plain.ReceivedAt.IsZero()
	plain.Identify()
	if l.ID != "" || (isReadable && hasIdentity) {
		m.ItemID = plain.ItemID
	}
	if isReadable && m.Reading.State != triage.StateClosed {
		m.Revision = plain.Revision
	}
	return nil
}

// setAside returns a tool's record with those of its keys renamed that mean
// something else to judge: a logger's "source" becomes "slog_source". They would
// otherwise be overwritten, or misread by the next stage.
func (l Layout) setAside(m *triage.Message, obj object) []byte {
	clashes := func(own member) bool { return l.clashes(m, &own) }
	if !slices.ContainsFunc(obj.members, clashes) {
		return m.Raw
	}
	renamed := []byte{'{'}
	for _, own := range obj.members {
		key := own.key
		if clashes(own) {
			key = m.Reading.Layout + "_" + key
		}
		renamed = append(jsonl.AppendKey(renamed, key), own.value.Raw...)
	}
	return append(renamed, '}')
}

func (l Layout) clashes(m *triage.Message, own *member) bool {
	if own.key == keyVerdict || own.key == keyRoute {
		return true
	}
	f := fieldNamed(own)
	if f == nil {
		return false
	}
	var read triage.Message
	if err := f.codec.read(&read, own.value, l.zone()); err != nil {
		return true
	}
	isBlank := own.value.Type != gjson.JSON && jsonvalue.Scalar(own.value) == ""
	return !isBlank && !bytes.Equal(f.append([]byte{'{'}, &read), f.append([]byte{'{'}, m))
}

// fieldNamed returns the field as which a member would be read, or nil.
func fieldNamed(own *member) *Field {
	if own.key == "" || own.key[0] == '_' {
		return nil // as most of journald's are
	}
	alone := object{members: []member{*own}}
	for i := range table {
		if alone.find(table[i].Key, table[i].loose) == 0 {
			return &table[i]
		}
	}
	return nil
}
