package mcpserver

import (
	"sort"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

const (
	// DefaultRoom keeps a result from crowding out the rest of an agent's context.
	DefaultRoom = 8_000
	// MaxRoom keeps it under 10 MiB on the wire, past which the TypeScript SDK hangs up.
	// A result travels twice, and a token may stand for mostBytesInToken.
	MaxRoom = 500_000
)

// mostBytesInToken is more than Tokens ever counts, so a huge document need not be read.
const mostBytesInToken = 10

// Fits reports whether a document has no more Tokens than room.
func Fits(doc []byte, room int) bool {
	return len(doc) <= room*mostBytesInToken && Tokens(doc) <= room
}

// Longest returns the rendering with the largest n, from least on, that fits in room.
// render gives each text n characters. If not even least fits, it returns that
// rendering and false.
func Longest(room, least int, render func(n int) []byte) (doc []byte, fits bool) {
	doc = render(least)
	if !Fits(doc, room) {
		return doc, false
	}
	// Doubling first keeps every rendering near the size of the room, whatever is cut.
	n := least
	for n < room*mostBytesInToken && Fits(render(2*n), room) {
		n *= 2
	}
	n += sort.Search(n, func(i int) bool { return !Fits(render(n+i+1), room) })
	return render(n), true
}

// What Shorten leaves at the least. No time or code is longer, and no object of
// judge's own has more members, so a result still fits its schema.
const (
	leastCharacters = 40
	leastMembers    = 32
)

// Shorten returns an object as it is, if it fits in room. Or else it cuts the longest
// strings and lists, and adds "truncated":true.
func Shorten(doc []byte, room int) (_ []byte, fits bool) {
	if Fits(doc, room) {
		return doc, true
	}
	value := gjson.ParseBytes(doc)
	return Longest(room, leastCharacters, func(n int) []byte {
		return MarkTruncated(appendCut(nil, value, n))
	})
}

// MarkTruncated says of an object that it is not whole.
func MarkTruncated(doc []byte) []byte { return jsonl.AppendWith(nil, doc, "truncated", []byte("true")) }

// appendCut appends a value with at most n characters in a string. A list may have an
// element for every leastCharacters of n.
func appendCut(dst []byte, value gjson.Result, n int) []byte {
	if value.Type == gjson.String {
		return jsonl.AppendString(dst, Start(value.Str, n))
	}
	if value.Type != gjson.JSON {
		return append(dst, value.Raw...)
	}
	most := n / leastCharacters
	closing := byte(']')
	if value.IsObject() {
		most += leastMembers
		closing = '}'
	}
	dst = append(dst, value.Raw[0])
	count := 0
	for key, member := range value.ForEach {
		if count == most {
			break
		}
		if count > 0 {
			dst = append(dst, ',')
		}
		if closing == '}' {
			dst = append(jsonl.AppendString(dst, Start(key.Str, n)), ':')
		}
		dst = appendCut(dst, member, n)
		count++
	}
	return append(dst, closing)
}

// Start returns the first n characters of a text.
func Start(text string, n int) string {
	for i := range text {
		if n == 0 {
			return text[:i]
		}
		n--
	}
	return text
}
