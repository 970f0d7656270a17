package rubric

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

const (
	maxKeys = 14 // in any object of a packet
	// maxIssues keeps the list for a huge and wholly wrong packet in bounds.
	maxIssues = 100_000
)

// An object is one JSON object of a packet, with its values sorted by key. Its
// methods note a fault and return a zero value, so that reading can go on.
// They take null for absent.
type object struct {
	issues *[]Issue
	path   string
	keys   []string
	values [maxKeys]gjson.Result
}

// open reads v, and reports whether it is an object.
func (o *object) open(issues *[]Issue, path string, v gjson.Result, keys []string) bool {
	o.issues = issues
	o.path = path
	o.keys = keys
	if !v.IsObject() {
		o.mistyped("", "an object", v)
		return false
	}
	v.ForEach(func(key, value gjson.Result) bool {
		switch i := slices.Index(keys, key.Str); {
		case i < 0:
			o.fault(pathKey(key.Str), "unknown key; %s", suggest.Hint(key.Str, keys))
		case o.values[i].Raw != "":
			o.fault(key.Str, "repeated key; keep one")
		default:
			o.values[i] = value
		}
		return !o.tooManyIssues()
	})
	return true
}

// child opens the object under key, and reports whether there is one.
func (o *object) child(into *object, key string, keys []string) bool {
	v := o.get(key)
	return v.Type != gjson.Null && into.open(o.issues, o.pathTo(key), *v, keys)
}

func (o *object) get(key string) *gjson.Result { return &o.values[slices.Index(o.keys, key)] }

// each visits the elements of the array under key.
func (o *object) each(key string, visit func(i int, v gjson.Result)) {
	v := o.get(key)
	if !v.IsArray() {
		if v.Type != gjson.Null {
			o.mistyped(key, "an array", *v)
		}
		return
	}
	v.ForEach(func(i, element gjson.Result) bool {
		visit(int(i.Num), element)
		return !o.tooManyIssues()
	})
}

// text returns the string under key, which may be absent.
func (o *object) text(key string) string {
	v := o.get(key)
	if v.Type != gjson.String && v.Type != gjson.Null {
		o.mistyped(key, "a string", *v)
	}
	return v.Str
}

// required returns the string under key, which must say something.
func (o *object) required(key string) string {
	if o.blank(key) {
		o.fault(key, "is required; give a string that is not empty")
		return ""
	}
	return o.text(key)
}

func (o *object) blank(key string) bool {
	v := o.get(key)
	return v.Type == gjson.Null || (v.Type == gjson.String && strings.TrimSpace(v.Str) == "")
}

// choice returns the index among choices of the string under key, or -1.
func (o *object) choice(key string, choices []string) int {
	v := o.get(key)
	i := slices.Index(choices, v.Str)
	if i >= 0 {
		return i
	}
	switch {
	case o.blank(key):
		o.fault(key, "is required; use one of: %s", strings.Join(choices, ", "))
	case v.Type != gjson.String:
		o.mistyped(key, "one of the strings "+strings.Join(choices, ", "), *v)
	default:
		o.fault(key, "unknown value; %s", suggest.Hint(v.Str, choices))
	}
	return -1
}

// instant returns the time under key, and whether there is a good one.
func (o *object) instant(key string) (time.Time, bool) {
	s := o.get(key).Str
	t, err := time.Parse(time.RFC3339, s)
	if err != nil { // the standard also allows t, z and a space, and strftime writes +0100
		s = strings.Replace(strings.ToUpper(strings.TrimSpace(s)), " ", "T", 1)
		if t, err = time.Parse(time.RFC3339, s); err != nil {
			t, err = time.Parse("2006-01-02T15:04:05Z0700", s)
		}
	}
	if err != nil {
		o.fault(key, "must be an RFC 3339 time with its offset, such as 2026-03-20T09:30:00Z")
	}
	return t, err == nil
}

func (o *object) mistyped(key, want string, v gjson.Result) {
	got := "an object"
	switch {
	case v.Type == gjson.Null:
		got = "null"
	case v.Type == gjson.String:
		got = "a string"
	case v.Type == gjson.Number:
		got = "a number"
	case v.IsBool():
		got = v.Raw
	case v.IsArray():
		got = "an array"
	}
	o.fault(key, "must be %s, not %s", want, got)
}

// fault notes an issue with the value under key, or with o itself for "".
func (o *object) fault(key, format string, args ...any) {
	if o.tooManyIssues() {
		return
	}
	*o.issues = append(*o.issues, Issue{Path: o.pathTo(key), Message: fmt.Sprintf(format, args...)})
	if len(*o.issues) == maxIssues {
		*o.issues = append(*o.issues, Issue{
			Path:    "$",
			Message: "has too many faults to list; mend these and try again",
		})
	}
}

func (o *object) tooManyIssues() bool { return len(*o.issues) > maxIssues }

func (o *object) pathTo(key string) string {
	switch {
	case o.path == "" && key == "":
		return "$"
	case o.path == "" || key == "":
		return o.path + key
	}
	return o.path + "." + key
}

func indexed(key string, i int) string { return key + "[" + strconv.Itoa(i) + "]" }

// pathKey makes any key fit to stand in a path.
func pathKey(key string) string {
	const longest = 40
	odd := func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if key == "" || len(key) > longest || strings.ContainsFunc(key, odd) {
		return fmt.Sprintf("%.*q", longest, key)
	}
	return key
}
