package table

import "github.com/judge/judge/lib/internal/plumbing/jsonl"

// An object is a JSON object that is being built. Its members keep their order.
type object struct {
	keys    []string
	members map[string]*member
}

// A member has a value, or else members of its own.
type member struct {
	value []byte
	inner object
}

// set puts a JSON value at a path, in place of any that is there.
func (o *object) set(path []string, value []byte) {
	key := path[0]
	if o.members == nil {
		o.members = map[string]*member{}
	}
	if o.members[key] == nil {
		o.members[key] = &member{}
		o.keys = append(o.keys, key)
	}
	m := o.members[key]
	if len(path) == 1 {
		m.value = value
		return
	}
	m.value = nil
	m.inner.set(path[1:], value)
}

func (o *object) appendTo(dst []byte) []byte {
	dst = append(dst, '{')
	for _, key := range o.keys {
		dst = jsonl.AppendKey(dst, key)
		m := o.members[key]
		if m.value != nil {
			dst = append(dst, m.value...)
		} else {
			dst = m.inner.appendTo(dst)
		}
	}
	return append(dst, '}')
}
