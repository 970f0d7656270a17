package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/intake/layout"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/jsonvalue"
	"github.com/judge/judge/lib/triage"
)

// A Layout says where a message's fields are. The zero Layout uses the usual names.
type Layout struct {
	// Text, ID, From and Time are gjson paths.
	Text, ID, From, Time string
	// Listed says that the user's path to the records has been followed.
	Listed bool
	// Tools are the layouts of other tools' records, which the paths overrule.
	Tools *layout.Set
	// Zone is that of times with no offset; nil is the machine's.
	Zone *time.Location
}

// HasPaths reports whether the user has said where anything is.
func (l Layout) HasPaths() bool {
	return l.Listed || l.Text != "" || l.ID != "" || l.From != "" || l.Time != ""
}

// A LayoutError says that a field is not where the Layout expects it. Its remedy
// names flags, so a caller that has none shows only the cause.
type LayoutError struct {
	Cause  string
	Remedy string
}

func (e *LayoutError) Error() string { return e.Cause + "; " + e.Remedy }

// Message reads a message from a plain record. What the record does not give is
// left empty, and so is the revision, unless the record shows that it still
// belongs to the text.
func (l Layout) Message(raw []byte) (triage.Message, error) {
	return l.plain(raw, parseObject(raw, make([]member, 0, usualMembers)))
}

func (l Layout) plain(raw []byte, obj object) (triage.Message, error) {
	m, err := l.message(raw, obj)
	check := obj.get(keyRevisionCheck, false)
	if !check.Exists() || check.Str != revisionCheck(&m) {
		m.Revision = ""
	}
	return m, err
}

// Judged reads a message and its verdict from a JSON object. A verdict may leave
// out "action" if preset has its category.
//
// A filter may have dropped or trimmed the text since it was judged. The verdict
// is enough, and the revision is taken as it is written.
func (l Layout) Judged(raw []byte, preset triage.Preset) (triage.Record, error) {
	obj := parseObject(raw, make([]member, 0, usualMembers))
	verdict := obj.get(keyVerdict, false)
	if !verdict.IsObject() {
		return triage.Record{}, errors.New(`no "verdict" object; pipe the messages through judge-classify first`)
	}
	if !obj.get(keyText, true).Exists() {
		obj.members = append(obj.members, emptyText())
	}
	m, err := l.message(raw, obj)
	if err != nil {
		return triage.Record{Message: m}, err
	}
	v, err := readVerdict(verdict, preset, l.zone())
	return triage.Record{Message: m, Verdict: v}, err
}

func emptyText() member {
	return member{key: keyText, value: gjson.Result{Type: gjson.String, Raw: `""`}}
}

func (l Layout) message(raw []byte, obj object) (triage.Message, error) {
	m := triage.Message{Raw: raw}
	for i := range table {
		f := &table[i]
		mayBeElsewhere := len(f.fallbacks) > 0 || l.From != "" || l.Time != ""
		if !mayBeElsewhere && obj.find(f.Key, f.loose) < 0 {
			continue // most records lack most fields
		}
		value, err := l.locate(f, raw, obj)
		if err != nil {
			return m, err
		}
		if !value.Exists() {
			continue
		}
		if err := f.codec.read(&m, value, l.zone()); err != nil {
			return m, fmt.Errorf("%s %w", f.Key, err)
		}
	}
	// The flags describe received_at, and not a time that was found elsewhere.
	if l.Time != "" || m.ReceivedAt.IsZero() {
		m.TimeAssumed = false
		m.TimeOfReading = false
	}
	return m, nil
}

func (l Layout) zone() *time.Location {
	if l.Zone == nil {
		return time.Local
	}
	return l.Zone
}

// locate finds a field's value: at the Layout's path for it, or else under its keys.
func (l Layout) locate(f *Field, raw []byte, obj object) (gjson.Result, error) {
	switch {
	case f.Key == keyText:
		return l.locateText(f, raw, obj)
	case f.Key == keyItemID:
		return l.locateID(f, raw, obj)
	case f.Key == keyFrom && l.From != "":
		return gjson.GetBytes(raw, l.From), nil
	case f.Key == keyReceivedAt && l.Time != "":
		return gjson.GetBytes(raw, l.Time), nil
	}
	return obj.firstGiven(f), nil
}

func (l Layout) locateID(f *Field, raw []byte, obj object) (gjson.Result, error) {
	id := obj.firstGiven(f)
	if l.ID != "" {
		id = gjson.GetBytes(raw, l.ID)
	}
	if id.Type == gjson.JSON {
		return id, &LayoutError{Cause: "its id is not a string or a number", Remedy: "point --id-path at one"}
	}
	if l.ID != "" && jsonvalue.Scalar(id) == "" {
		return id, fmt.Errorf("no id at --id-path %q (the record has: %s)", l.ID, listKeys(raw))
	}
	return id, nil
}

// locateText returns the first candidate that has words. A record may have an empty
// text, or only a subject, but one whose words cannot be found is an error: it would
// be dismissed unread.
func (l Layout) locateText(f *Field, raw []byte, obj object) (gjson.Result, error) {
	var candidates []gjson.Result
	var cause string
	if l.Text != "" {
		candidates = append(candidates, gjson.GetBytes(raw, l.Text))
		cause = fmt.Sprintf("no text at %q", l.Text)
	} else {
		usual := obj.get(f.Key, f.loose)
		if usual.Str != "" {
			return usual, nil
		}
		candidates = append(candidates, usual)
		for _, key := range f.fallbacks {
			candidates = append(candidates, obj.get(key, f.loose))
		}
		cause = "no text, body, message or content field"
	}

	hasEmptyText := false
	subjectWillDo := l.Text == "" && jsonvalue.Prose(obj.get("subject", true)) != ""
	for _, value := range candidates {
		if !value.IsObject() && jsonvalue.Prose(value) != "" {
			return value, nil
		}
		if value.IsObject() || hidesText(value) {
			cause = "its text is an object, not a string"
			subjectWillDo = false
		} else if value.Exists() {
			hasEmptyText = true
		}
	}
	if hasEmptyText || subjectWillDo {
		return gjson.Result{}, nil
	}
	return gjson.Result{}, &LayoutError{
		Cause:  fmt.Sprintf("%s (the record has: %s)", cause, listKeys(raw)),
		Remedy: "point --text-path at the text" + obj.recordsHint(),
	}
}

// An object is a record, split into its top-level members.
type object struct {
	text    string
	members []member
}

type member struct {
	key string
	// folded is the key in lower case with "_" between its words, if it is not so already.
	folded string
	value  gjson.Result
}

// usualMembers is the room that callers make for members, which then stay on their stack.
const usualMembers = 10

func parseObject(raw []byte, members []member) object {
	text := string(raw)
	for key, value := range jsonl.Fields(text) {
		members = append(members, member{key: key, folded: fold(key), value: jsonl.Parse(value)})
	}
	return object{text: text, members: members}
}

func fold(key string) string {
	isUsual := true
	for i := range len(key) {
		if key[i] < 'a' && key[i] != '_' {
			isUsual = false
		}
	}
	if isUsual {
		return ""
	}
	key = strings.ToLower(strings.TrimSpace(key))
	key = strings.ReplaceAll(key, " ", "_")
	return strings.ReplaceAll(key, "-", "_")
}

// find returns the index of the last member with exactly this key or else, if loose
// is set, of the first that spells it another way. With neither it returns -1.
func (o object) find(key string, loose bool) int {
	found := -1
	for i := len(o.members) - 1; i >= 0; i-- {
		m := &o.members[i]
		if m.key == key {
			return i
		}
		if loose && m.folded != "" && (m.folded == key || m.folded == strings.ReplaceAll(key, "_", "")) {
			found = i
		}
	}
	return found
}

func (o object) has(key string) bool { return o.find(key, false) >= 0 }

func (o object) get(key string, loose bool) gjson.Result {
	i := o.find(key, loose)
	if i < 0 {
		return gjson.Result{}
	}
	return o.members[i].value
}

// firstGiven returns the value under the first of a field's keys that is not null or "".
func (o object) firstGiven(f *Field) gjson.Result {
	value := o.get(f.Key, f.loose)
	for _, key := range f.fallbacks {
		if jsonvalue.Scalar(value) != "" {
			break
		}
		value = o.get(key, f.loose)
	}
	return value
}

func listKeys(raw []byte) string {
	return cmp.Or(strings.Join(jsonl.Keys(raw), ", "), "no keys")
}

// recordsHint notices a whole export where one message was expected.
func (o object) recordsHint() string {
	i := slices.IndexFunc(o.members, func(m member) bool { return m.value.IsArray() && m.value.Get("0").IsObject() })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf(", or use --records-path %.40s if that array holds the messages", o.members[i].key)
}
