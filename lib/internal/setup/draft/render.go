package draft

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

const heading = `// judge's settings. docs/reference/config.md lists every key, and "judge-route doctor"
// tries them. A relative path is relative to this file.
`

// A note is the comment on a key. If it has an example, it is shown even when the key is not set.
type note struct{ key, comment, example string }

// notes are in the order in which the file has their keys.
func notes() []note {
	return []note{
		{key: "inputs", comment: "What \"judge-classify --resume\" reads. Sent shows what you have answered."},
		{key: "imap", comment: "How to log in to the mailbox."},
		{key: "oauth", comment: "Your clients. \"judge-classify login\" logs in again."},
		{key: "me", comment: "Your addresses and names, to tell what is asked of you from the rest.",
			example: `["you@example.org", "Your Name"]`},
		{key: "vip", comment: "What these people or domains want is pushed at once, at any hour.",
			example: `["boss@example.org"]`},
		{key: "channels", comment: "Where notifications and events go."},
		{key: "channels.quiet_hours", comment: "In these hours, pushes wait unless they are urgent.", example: `"22:00-07:00"`},
		{key: "channels.notifier"},
		{key: "channels.ntfy", comment: "Whoever knows the topic can read it. Buttons answer on TOPIC-reply."},
		{key: "channels.calendar", comment: "Clear events are added to this calendar."},
		{key: "channels.ics"},
		{key: "channels.caldav"},
		{key: "preset", comment: "schedule-ko writes notifications in Korean."},
		{key: "timezone", comment: "The zone of dates in messages, if it is not the machine's.", example: `"Asia/Seoul"`},
		{key: "db_path", comment: "The state file: what has been read, sent and resolved."},
	}
}

// render lays out a config for a person to read and edit.
func render(doc []byte) []byte {
	var out strings.Builder
	out.WriteString(heading)
	writeObject(&out, gjson.ParseBytes(doc), "", "")
	out.WriteString("\n")
	return []byte(out.String())
}

// A member is a key of an object, and its note.
type member struct {
	note
	name, value gjson.Result
}

// membersOf lists first the keys that have a note, and then the others. prefix is the object's path.
func membersOf(object gjson.Result, prefix string) (members []member) {
	for _, n := range notes() {
		name, isInside := strings.CutPrefix(n.key, prefix)
		if isInside && !strings.Contains(name, ".") {
			members = append(members, member{note: n, name: gjson.Parse(`"` + name + `"`)})
		}
	}
	for name, value := range object.ForEach {
		i := slices.IndexFunc(members, func(m member) bool { return m.key == prefix+name.Str })
		if i >= 0 {
			members[i].value = value
		} else {
			members = append(members, member{name: name, value: value})
		}
	}
	return slices.DeleteFunc(members, func(m member) bool { return !m.value.Exists() && m.example == "" })
}

func writeObject(out *strings.Builder, object gjson.Result, prefix, outer string) {
	indent := outer + "  "
	out.WriteString("{\n")
	members := membersOf(object, prefix)
	for i, m := range members {
		if i > 0 && prefix == "" {
			out.WriteString("\n")
		}
		if m.comment != "" {
			fmt.Fprintf(out, "%s// %s\n", indent, m.comment)
		}
		if !m.value.Exists() {
			fmt.Fprintf(out, "%s// %s: %s,\n", indent, m.name.Raw, m.example)
			continue
		}
		fmt.Fprintf(out, "%s%s: ", indent, m.name.Raw)
		if m.key == "channels" && m.value.IsObject() {
			writeObject(out, m.value, "channels.", indent)
		} else {
			const width = 70 // of a list on one line, which leaves room for its key
			laidOut := pretty.PrettyOptions([]byte(m.value.Raw), &pretty.Options{Width: width, Prefix: indent, Indent: "  "})
			out.WriteString(strings.TrimSpace(string(laidOut)))
		}
		if i < len(members)-1 {
			out.WriteString(",")
		}
		out.WriteString("\n")
	}
	out.WriteString(outer + "}")
}
