package contact

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
	"github.com/judge/judge/lib/internal/plumbing/table"
)

// Sends and outcomes come from mail providers, CRMs and event logs, as JSON or as
// tables. Each has its own names for the fields, and many more fields besides.

func recipientField() table.Field {
	others := []string{"email", "email_address", "phone", "phone_number", "user_id", "user", "customer_id"}
	names := slices.Concat(table.RecipientNames, others)
	return table.Field{Key: "recipient", Names: names, Kind: table.ID, Needed: true}
}

func idField() table.Field {
	return table.Field{Key: "id", Names: []string{"id", "send_id", "message_id", "msg_id"}, Kind: table.ID}
}

func timeField(names ...string) table.Field {
	return table.Field{Key: "at", Names: slices.Concat([]string{"at"}, names), Kind: table.Time}
}

// SendFields are those of a record or a table of sends.
func SendFields() []table.Field {
	return []table.Field{
		recipientField(),
		idField(),
		{Key: "channel", Names: []string{"channel"}},
		{Key: "topic", Names: []string{"topic"}},
		timeField(slices.Concat([]string{"sent_at", "send_time", "send_at"}, table.TimeNames)...),
	}
}

// OutcomeFields are those of a record or a table of outcomes. In those, sent_at
// would be the time of the message and not of the event.
func OutcomeFields() []table.Field {
	return []table.Field{
		recipientField(),
		idField(),
		{Key: "event", Names: []string{"event", "outcome", "event_name", "event_type"}},
		timeField("occurred_at", "event_time", "timestamp", "datetime", "created_at", "date", "time", "ts"),
	}
}

// readFields returns the fields of a JSON object, by their Key. Other members are
// ignored, unless one looks meant for a field that is absent.
func readFields(doc gjson.Result, fields []table.Field) (map[string]string, error) {
	if !doc.IsObject() {
		return nil, errors.New("must be an object, in { }")
	}
	members := map[string]gjson.Result{}
	var others []string
	for key, value := range doc.ForEach {
		name := table.Key(key.Str)
		if _, repeated := members[name]; repeated {
			return nil, fmt.Errorf("%.40q is given twice; keep one", name)
		}
		members[name] = value
		if !slices.ContainsFunc(fields, func(f table.Field) bool { return slices.Contains(f.Names, name) }) {
			others = append(others, name)
		}
	}
	values := map[string]string{}
	for _, f := range fields {
		if own := members[f.Key]; own.IsBool() || own.Type == gjson.JSON {
			return nil, fmt.Errorf("%s: must be a string", f.Key)
		}
		i := slices.IndexFunc(f.Names, func(name string) bool { return textOf(members[name]) != "" })
		if i >= 0 {
			values[f.Key] = textOf(members[f.Names[i]])
			continue
		}
		i = slices.IndexFunc(others, func(name string) bool { return looksMeantFor(name, f) })
		if i >= 0 {
			return nil, fmt.Errorf("%.40q: unknown key; did you mean %q?", others[i], f.Key)
		}
	}
	return values, nil
}

func looksMeantFor(name string, f table.Field) bool {
	if f.Kind == table.Time {
		return strings.HasSuffix(name, "ed_at")
	}
	// Any two short names are near each other, as "ip" is to "id".
	return len(f.Key) > len("id") && suggest.Nearest(name, []string{f.Key}) != ""
}

// textOf returns a string, or a number as it was written, and "" for anything else.
func textOf(v gjson.Result) string {
	if v.Type == gjson.Number {
		return v.Raw
	}
	return v.Str
}

// readTime reads the field "at". No time means now, and one with no offset is in zone.
func readTime(text string, now time.Time, zone *time.Location) (time.Time, error) {
	if text == "" {
		return now.UTC().Truncate(time.Second), nil
	}
	at, err := clock.ParseInstant(text, zone)
	const lastYear = 9999 // that RFC 3339 can write
	if err == nil && at.UTC().Year() > lastYear {
		err = clock.ErrInstant
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("at: %w", err)
	}
	return at.UTC().Truncate(time.Second), nil
}

var errNoRecipient = errors.New("recipient: is required; give the name that packets use in delivery.recipient")
