package config

import (
	"cmp"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/child/withheld"
	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

// Decode fills a struct from the valid JSON of file. It takes "10" for 10 and a
// lone value for a list of one. It reports every fault by its path, suggests the
// nearest key for an unknown one, and never quotes a value that may be a secret.
func Decode[T any](doc []byte, file string, into *T) error {
	c := converter{file: file}
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result:     into,
		TagName:    "json",
		Squash:     true,
		MatchName:  func(key, field string) bool { return key == field },
		DecodeHook: mapstructure.DecodeHookFuncValue(c.convert),
	})
	if err != nil {
		return err
	}
	if err := decoder.Decode(node{Result: gjson.ParseBytes(doc)}); err != nil {
		// The hook has checked every value, so the struct has a field that it does
		// not know. The library's words are left out, as they quote values.
		return fmt.Errorf("%s: cannot be read into a %T", file, into)
	}
	if len(c.faults) == 0 {
		return nil
	}
	slices.SortStableFunc(c.faults, func(a, b fault) int { return cmp.Compare(a.offset, b.offset) })
	lines := make([]string, len(c.faults))
	for i, f := range c.faults {
		lines[i] = f.text
	}
	return fmt.Errorf("%s: %s", file, strings.Join(lines, "\n  "))
}

// A node is a value of the document, with its path from the top.
type node struct {
	gjson.Result
	path string
}

type fault struct {
	offset int // in the document, whose order the faults are listed in
	text   string
}

// A converter is mapstructure's hook: it turns one node into what the library
// can store in a field. It notes faults rather than returning them, because the
// library would skip the rest of an object after an error.
type converter struct {
	file   string
	faults []fault
}

func (c *converter) fault(n node, format string, args ...any) {
	text := cmp.Or(n.path, "the document") + ": " + fmt.Sprintf(format, args...)
	c.faults = append(c.faults, fault{offset: n.Index, text: text})
}

// convert returns nil to leave the field as it is.
func (c *converter) convert(from, to reflect.Value) (any, error) {
	n, ok := from.Interface().(node)
	if !ok {
		return from.Interface(), nil
	}
	if n.Type == gjson.Null && n.path != "" {
		return nil, nil
	}
	switch target := reflect.New(to.Type()).Interface().(type) {
	case encoding.TextUnmarshaler:
		if err := target.UnmarshalText([]byte(c.text(n))); err != nil {
			c.fault(n, "%v", err)
		}
		return reflect.ValueOf(target).Elem().Interface(), nil
	case *Path:
		return Resolve(c.text(n), c.file), nil
	case *Location:
		return c.location(n), nil
	case *Input:
		return c.input(n, to.Type()), nil
	case *Headers:
		return c.headers(n), nil
	case *Command:
		return c.command(n), nil
	}
	switch to.Kind() {
	case reflect.Struct:
		return c.members(n, to.Type()), nil
	case reflect.Map:
		return c.entries(n, to.Type()), nil
	case reflect.Slice:
		return elements(n), nil
	case reflect.String:
		return c.text(n), nil
	case reflect.Bool:
		return c.boolean(n), nil
	case reflect.Float64:
		return c.number(n), nil
	case reflect.Int, reflect.Int64:
		return c.wholeNumber(n), nil
	}
	return n, nil // for a pointer, the library calls again with what it points to
}

func (c *converter) text(n node) string {
	switch n.Type {
	case gjson.String:
		return n.Str
	case gjson.Number:
		return n.Raw
	}
	c.fault(n, "must be a string")
	return ""
}

func (c *converter) boolean(n node) bool {
	value, err := strconv.ParseBool(strings.TrimSpace(n.String()))
	if err != nil {
		c.fault(n, "must be true or false")
	}
	return value
}

func (c *converter) number(n node) float64 {
	value, err := strconv.ParseFloat(strings.TrimSpace(n.String()), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		c.fault(n, "must be a number")
		return 0
	}
	return value
}

func (c *converter) wholeNumber(n node) int64 {
	const largestExact = 1 << 53 // in a float64
	value := c.number(n)
	if value != math.Trunc(value) || math.Abs(value) > largestExact {
		c.fault(n, "must be a whole number")
	}
	return int64(value)
}

func (c *converter) command(n node) Command {
	if !n.IsArray() {
		c.fault(n, `must be an array such as ["program", "argument"]; no shell is run`)
		return nil
	}
	command := Command{}
	for _, argument := range elements(n) {
		command = append(command, c.text(argument))
	}
	if len(command) > 0 && strings.ContainsAny(command[0], `/\`) {
		command[0] = Resolve(command[0], c.file)
	}
	return command
}

// elements takes a lone value for a list of one.
func elements(n node) []node {
	if !n.IsArray() {
		return []node{{Result: n.Result, path: n.path + "[0]"}}
	}
	list := []node{}
	for _, element := range n.ForEach {
		list = append(list, node{Result: element, path: fmt.Sprintf("%s[%d]", n.path, len(list))})
	}
	return list
}

// members returns an object's values by the name of their field in a struct.
func (c *converter) members(object node, structure reflect.Type) map[string]any {
	if !object.IsObject() {
		c.fault(object, "must be an object, in { }")
		return nil
	}
	keys, fields := keysOf(structure)
	values := map[string]any{}
	givenAs := map[string]string{}
	for key, value := range object.ForEach {
		if isComment(key.Str) {
			continue
		}
		member := node{Result: value, path: strings.TrimPrefix(object.path+"."+key.Str, ".")}
		field, known := fields[key.Str]
		if !known {
			c.fault(member, "unknown key; %s", suggest.Hint(key.Str, keys))
			continue
		}
		if earlier, repeated := givenAs[field.name]; repeated {
			c.fault(member, "%q is already given; keep one", earlier)
			continue
		}
		givenAs[field.name] = key.Str
		values[field.name] = member
		if field.secretForm != "" {
			values[field.name] = secretIn(field.secretForm, member)
		}
	}
	return values
}

// secretIn returns what fills a Secret that is given in one of its forms.
func secretIn(form string, value node) map[string]node {
	if form == "Env" {
		withheld.Add(value.String()) // whether or not this program has a use for the secret
	}
	return map[string]node{form: value}
}

// entries returns the values of an object whose keys are the user's to choose.
func (c *converter) entries(object node, table reflect.Type) map[string]node {
	if !object.IsObject() {
		c.fault(object, "must be an object, in { }")
		return nil
	}
	values := map[string]node{}
	for key, value := range object.ForEach {
		// Where the values are text, a comment cannot be told from an entry.
		if isComment(key.Str) && table.Elem().Kind() == reflect.Struct {
			continue
		}
		values[key.Str] = node{Result: value, path: object.path + "." + key.Str}
	}
	return values
}

func isComment(key string) bool {
	return key == "$schema" || key == "$comment" ||
		strings.HasPrefix(key, "_comment") || strings.HasPrefix(key, "//")
}

// A field is where a key's value goes.
type field struct {
	name       string
	secretForm string // the field of Secret, if the key is one of a secret's forms
}

// keysOf lists the keys that a struct takes, in order, and the field of each.
func keysOf(structure reflect.Type) (keys []string, fields map[string]field) {
	fields = map[string]field{}
	add := func(key string, f field) {
		keys = append(keys, key)
		fields[key] = f
	}
	for _, f := range reflect.VisibleFields(structure) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		if f.Type != reflect.TypeFor[Secret]() {
			add(name, field{name: name})
			continue
		}
		add(name, field{name: name, secretForm: "Literal"})
		add(name+"_env", field{name: name, secretForm: "Env"})
		add(name+"_file", field{name: name, secretForm: "File"})
		add(name+"_command", field{name: name, secretForm: "Command"})
	}
	return keys, fields
}
