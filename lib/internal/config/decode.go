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

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/suggest"
)

// A decoder differs from encoding/json in what a person needs: it goes on after
// a fault, refuses unknown and repeated keys, takes "10" for 10, and knows the
// types of this package. Its faults never quote a value that may be a secret.
type decoder struct {
	file   string
	faults []string
}

func (d *decoder) fault(path, format string, args ...any) {
	d.faults = append(d.faults, cmp.Or(path, "the document")+": "+fmt.Sprintf(format, args...))
}

func (d *decoder) value(src gjson.Result, dst reflect.Value, path string) {
	if src.Type == gjson.Null && path != "" {
		return
	}
	switch into := dst.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		if err := into.UnmarshalText([]byte(d.text(src, path))); err != nil {
			d.fault(path, "%v", err)
		}
	case *Path:
		*into = Path(Resolve(d.text(src, path), d.file))
	case *Command:
		if !src.IsArray() {
			d.fault(path, `must be an array such as ["notify-send", "judge"]; no shell is run`)
			return
		}
		if d.list(src, dst, path); len(*into) > 0 && strings.ContainsAny((*into)[0], `/\`) {
			(*into)[0] = Resolve((*into)[0], d.file)
		}
	default:
		d.plain(src, dst, path)
	}
}

func (d *decoder) plain(src gjson.Result, dst reflect.Value, path string) {
	switch dst.Kind() {
	case reflect.Pointer:
		dst.Set(reflect.New(dst.Type().Elem()))
		d.value(src, dst.Elem(), path)
	case reflect.Struct:
		d.object(src, dst, path)
	case reflect.Slice:
		d.list(src, dst, path)
	case reflect.String:
		dst.SetString(d.text(src, path))
	case reflect.Bool:
		b, err := strconv.ParseBool(strings.TrimSpace(src.String()))
		if dst.SetBool(b); err != nil {
			d.fault(path, "must be true or false")
		}
	case reflect.Float64:
		dst.SetFloat(d.number(src, path))
	case reflect.Int, reflect.Int64:
		n := d.number(src, path)
		if dst.SetInt(int64(n)); n != math.Trunc(n) || math.Abs(n) > 1<<53 {
			d.fault(path, "must be a whole number")
		}
	default:
		panic("config: no decoder for " + dst.Type().String())
	}
}

func (d *decoder) text(src gjson.Result, path string) string {
	switch src.Type {
	case gjson.String:
		return src.Str
	case gjson.Number:
		return src.Raw
	}
	d.fault(path, "must be a string")
	return ""
}

func (d *decoder) number(src gjson.Result, path string) float64 {
	n, err := strconv.ParseFloat(strings.TrimSpace(src.String()), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		d.fault(path, "must be a number")
		return 0
	}
	return n
}

// list takes a lone value for a list of one.
func (d *decoder) list(src gjson.Result, dst reflect.Value, path string) {
	elements := src.Array()
	dst.Set(reflect.MakeSlice(dst.Type(), len(elements), len(elements)))
	for i, element := range elements {
		d.value(element, dst.Index(i), fmt.Sprintf("%s[%d]", path, i))
	}
}

func (d *decoder) object(src gjson.Result, dst reflect.Value, path string) {
	if !src.IsObject() {
		d.fault(path, "must be an object, in { }")
		return
	}
	keys, fields := fieldsOf(dst)
	seen := map[string]string{}
	src.ForEach(func(k, v gjson.Result) bool {
		key := k.Str
		at := strings.TrimPrefix(path+"."+key, ".")
		i := slices.Index(keys, key)
		switch {
		case isComment(key):
		case i < 0:
			d.fault(at, "unknown key; %s", suggest.Hint(key, keys))
		case seen[fields[i].name] != "":
			d.fault(at, "%q is already given; keep one", seen[fields[i].name])
		default:
			seen[fields[i].name] = key
			d.value(v, fields[i].value, at)
		}
		return true
	})
}

func isComment(key string) bool {
	return key == "$schema" || key == "$comment" || strings.HasPrefix(key, "_comment") || strings.HasPrefix(key, "//")
}

type field struct {
	name  string // shared by the three forms of a secret
	value reflect.Value
}

func fieldsOf(object reflect.Value) (keys []string, fields []field) {
	for _, f := range reflect.VisibleFields(object.Type()) {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		value := object.FieldByIndex(f.Index)
		if f.Type != reflect.TypeFor[Secret]() {
			keys, fields = append(keys, name), append(fields, field{name, value})
			continue
		}
		for i, suffix := range []string{"", "_env", "_file"} {
			keys, fields = append(keys, name+suffix), append(fields, field{name, value.Field(i)})
		}
	}
	return keys, fields
}
