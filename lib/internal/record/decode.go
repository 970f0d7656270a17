package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/triage"
)

// A Layout says where a message's fields are. The zero Layout uses the usual names.
type Layout struct {
	// Text, ID, From and Time are gjson paths.
	Text, ID, From, Time string
	// Zone is that of times with no offset; nil is the machine's.
	Zone *time.Location
}

// A LayoutError says that a field is not where the Layout expects it. Its remedy
// names flags, so a caller that has none shows only the cause.
type LayoutError struct {
	Cause  string
	Remedy string
}

func (e *LayoutError) Error() string { return e.Cause + "; " + e.Remedy }

// Message reads a message from a JSON object. What the record does not give is
// left empty, and so is the revision, unless the record shows that it still
// belongs to the text.
func (l Layout) Message(raw []byte) (triage.Message, error) {
	obj := parseObject(raw)
	m, err := l.message(obj)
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
	obj := parseObject(raw)
	verdict := obj.get(keyVerdict, false)
	if !verdict.IsObject() {
		return triage.Record{}, errors.New(`no "verdict" object; pipe the messages through judge-classify first`)
	}
	if !obj.get(keyText, true).Exists() {
		empty := gjson.Result{Type: gjson.String, Raw: `""`}
		obj.members = append(obj.members, member{key: keyText, value: empty})
	}
	m, err := l.message(obj)
	if err != nil {
		return triage.Record{Message: m}, err
	}
	v, err := readVerdict(verdict, preset, l.zone())
	return triage.Record{Message: m, Verdict: v}, err
}

func (l Layout) message(obj object) (triage.Message, error) {
	m := triage.Message{Raw: obj.raw}
	for i := range table {
		f := &table[i]
		value, err := l.locate(f, obj)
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
	// The flag describes received_at, and not a time that was found elsewhere.
	if l.Time != "" || m.ReceivedAt.IsZero() {
		m.TimeAssumed = false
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
func (l Layout) locate(f *Field, obj object) (gjson.Result, error) {
	switch {
	case f.Key == keyText:
		return l.locateText(f, obj)
	case f.Key == keyItemID:
		return l.locateID(f, obj)
	case f.Key == keyFrom && l.From != "":
		return gjson.GetBytes(obj.raw, l.From), nil
	case f.Key == keyReceivedAt && l.Time != "":
		return gjson.GetBytes(obj.raw, l.Time), nil
	}
	return obj.firstGiven(f), nil
}

func (l Layout) locateID(f *Field, obj object) (gjson.Result, error) {
	id := obj.firstGiven(f)
	if l.ID != "" {
		id = gjson.GetBytes(obj.raw, l.ID)
	}
	if id.Type == gjson.JSON {
		return id, &LayoutError{Cause: "its id is not a string or a number", Remedy: "point --id-path at one"}
	}
	if l.ID != "" && scalar(id) == "" {
		return id, fmt.Errorf("no id at --id-path %q (the record has: %s)", l.ID, obj.keys())
	}
	return id, nil
}

// locateText returns the first candidate that has words. A record may have an empty
// text, or only a subject, but one whose words cannot be found is an error: it would
// be dismissed unread.
func (l Layout) locateText(f *Field, obj object) (gjson.Result, error) {
	var candidates []gjson.Result
	var cause string
	if l.Text != "" {
		candidates = append(candidates, gjson.GetBytes(obj.raw, l.Text))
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
	subjectWillDo := l.Text == "" && prose(obj.get("subject", true)) != ""
	for _, value := range candidates {
		if !value.IsObject() && prose(value) != "" {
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
		Cause:  fmt.Sprintf("%s (the record has: %s)", cause, obj.keys()),
		Remedy: "point --text-path at the text" + obj.recordsHint(),
	}
}

// An object is a record, split into its top-level members.
type object struct {
	raw     []byte
	members []member
}

type member struct {
	key string
	// folded is the key in lower case with "_" between its words, if it is not so already.
	folded string
	value  gjson.Result
}

func parseObject(raw []byte) object {
	const usualMembers = 8
	obj := object{raw: raw, members: make([]member, 0, usualMembers)}
	for key, value := range gjson.ParseBytes(raw).ForEach {
		obj.members = append(obj.members, member{key: key.Str, folded: fold(key.Str), value: value})
	}
	return obj
}

func fold(key string) string {
	isUnusual := func(r rune) bool { return r < 'a' && r != '_' }
	if !strings.ContainsFunc(key, isUnusual) {
		return ""
	}
	key = strings.ToLower(strings.TrimSpace(key))
	key = strings.ReplaceAll(key, " ", "_")
	return strings.ReplaceAll(key, "-", "_")
}

// get returns the last member with exactly this key or else, if loose is set, the
// first that spells it another way.
func (o object) get(key string, loose bool) gjson.Result {
	var found gjson.Result
	for i := len(o.members) - 1; i >= 0; i-- {
		m := &o.members[i]
		if m.key == key {
			return m.value
		}
		if loose && m.folded != "" && (m.folded == key || m.folded == strings.ReplaceAll(key, "_", "")) {
			found = m.value
		}
	}
	return found
}

// firstGiven returns the value under the first of a field's keys that is not null or "".
func (o object) firstGiven(f *Field) gjson.Result {
	value := o.get(f.Key, f.loose)
	for _, key := range f.fallbacks {
		if scalar(value) == "" {
			value = o.get(key, f.loose)
		}
	}
	return value
}

func (o object) keys() string {
	if len(o.members) == 0 {
		return "no keys"
	}
	return strings.Join(jsonl.Keys(o.raw), ", ")
}

// recordsHint notices a whole export where one message was expected.
func (o object) recordsHint() string {
	i := slices.IndexFunc(o.members, func(m member) bool { return m.value.IsArray() && m.value.Get("0").IsObject() })
	if i < 0 {
		return ""
	}
	return fmt.Sprintf(", or use --records-path %.40s if that array holds the messages", o.members[i].key)
}
