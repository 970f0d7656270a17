package calendar

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/judge/judge/lib/triage"
)

// A folder holds iCalendar documents by name: it is a directory or a CalDAV collection.
type folder interface {
	// read returns a blank document if there is none of that name.
	read(ctx context.Context, name string) (document, error)
	// write replaces old, which is blank for a new document, and returns the new version.
	// Like remove, it fails with errChanged if old is no longer what is there.
	write(ctx context.Context, name string, old document, data []byte) (version string, err error)
	remove(ctx context.Context, name string, old document) error
	// hasUID reports whether a document of any name has an event with this UID.
	hasUID(ctx context.Context, uid string) (bool, error)
}

type document struct {
	text    string
	version string
}

func (d document) exists() bool { return d.text != "" }

var (
	errChanged = errors.New("the entry changed while it was being written")
	// errUIDTaken is a server's word that it has the event under another name.
	errUIDTaken = errors.New("the calendar has that UID already")
)

// An editor keeps entries in a folder. It looks before each change, so making one again
// does no harm, and it touches only a document that is as judge left it.
type editor struct{ folder }

// Create implements triage.Calendar.
func (e editor) Create(ctx context.Context, event triage.Event) (string, error) {
	filed, err := e.Change(ctx, triage.Change{Event: event})
	return filed.ID, err
}

// Change implements triage.CalendarEditor.
func (e editor) Change(ctx context.Context, c triage.Change) (triage.Filed, error) {
	filed, err := e.try(ctx, c)
	if errors.Is(err, errChanged) {
		filed, err = e.try(ctx, c) // a second look shows who changed it
	}
	return filed, err
}

func (e editor) try(ctx context.Context, c triage.Change) (triage.Filed, error) {
	data, err := encode(c.Event)
	if err != nil && !c.Remove { // a removal may give only the event's name
		return triage.Filed{}, err
	}
	name := fileName(c.Event)
	old, err := e.read(ctx, name)
	if err != nil {
		return triage.Filed{}, err
	}
	isNew := c.ID == "" && len(c.Earlier) == 0
	isAnothers := old.exists() && !isUnedited(old, c)
	if !old.exists() && (c.Event.UID != "" || !isNew) {
		if isAnothers, err = e.hasUID(ctx, uid(c.Event)); err != nil {
			return triage.Filed{}, err
		}
	}
	deletedByUser := !old.exists() && c.ID != "" && !c.MayBeGone

	filed := triage.Filed{ID: uid(c.Event), Version: old.version}
	switch {
	case isAnothers:
		err = errUIDTaken
	case c.Remove && old.exists():
		return triage.Filed{}, e.remove(ctx, name, old)
	case c.Remove:
		return triage.Filed{}, nil
	case deletedByUser:
		return triage.Filed{}, triage.ErrEdited
	case substance(old.text) != substance(string(data)):
		filed.Version, err = e.write(ctx, name, old, seal(data))
	}
	switch {
	case !errors.Is(err, errUIDTaken):
		return filed, err
	case isNew && !c.Remove:
		return triage.Filed{ID: filed.ID, Found: true}, nil
	}
	return triage.Filed{}, triage.ErrEdited
}

// isUnedited goes by the version, which holds even where a server rewrites what it is
// given. After a kill, or for an entry of the first release, no version is known, and
// after a restore only the document's seal can show that judge wrote it.
func isUnedited(d document, c triage.Change) bool {
	if c.Found {
		return false
	}
	if c.Version != "" && c.Version == d.version {
		return true
	}
	// A name that comes from a message's id may have been another event's, under another state file.
	isThisEvent := c.ID != "" || c.Event.UID != ""
	if isThisEvent && isSealed(d.text) {
		return true
	}
	held := substance(d.text)
	return slices.ContainsFunc(append([]triage.Event{c.Event}, c.Earlier...), func(e triage.Event) bool {
		data, err := encode(e)
		return err == nil && substance(string(data)) == held
	})
}

// sealProperty holds a hash of a document's substance, so that any edit breaks it.
const sealProperty = "X-JUDGE-SEAL"

func sealLine(text string) string { return sealProperty + ":" + triage.Hash(substance(text)) }

// seal puts the seal in the first event, where servers keep what they do not know.
func seal(data []byte) []byte {
	const end = "\r\nEND:VEVENT"
	return bytes.Replace(data, []byte(end), []byte("\r\n"+sealLine(string(data))+end), 1)
}

func isSealed(text string) bool { return slices.Contains(contentLines(text), sealLine(text)) }

// substance is what a document's events say, without what storing them may change: the
// order and folding of lines, their escapes, and the times of saving.
func substance(text string) string {
	var events, lines []string
	for _, line := range contentLines(text) {
		name, _, _ := strings.Cut(line, ":")
		switch {
		case line == "BEGIN:VEVENT":
			lines = nil
		case line == "END:VEVENT":
			slices.Sort(lines)
			events = append(events, strings.Join(lines, "\n"))
		case !slices.Contains([]string{"DTSTAMP", "CREATED", "LAST-MODIFIED", "SEQUENCE", sealProperty}, name):
			lines = append(lines, line)
		}
	}
	slices.Sort(events)
	return strings.Join(events, "\n\n")
}

func contentLines(text string) []string {
	text = strings.ReplaceAll(text, "\r", "")
	text = strings.NewReplacer("\n ", "", "\n\t", "", `\`, "").Replace(text)
	return strings.Split(text, "\n")
}

// namesUID reports whether a document has an event with this UID.
func namesUID(text, uid string) bool {
	return slices.Contains(contentLines(text), "UID:"+strings.ReplaceAll(uid, `\`, ""))
}
