package jsonvalue

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Words returns what a value says to a reader, and never its JSON. A number keeps
// its digits, but 42.0 is 42.
func Words(value gjson.Result) string {
	switch {
	case value.Type == gjson.String:
		return value.Str
	case value.Type == gjson.Number:
		return wholeNumber(value.Raw)
	case value.IsArray():
		return wordsOfList(value.Array())
	case value.IsObject():
		return wordsOfObject(value)
	}
	return value.String()
}

// wholeNumber drops a JSON number's fraction if that is all zeros. Programs that
// hold every number as a float write ids so.
func wholeNumber(number string) string {
	whole, fraction, _ := strings.Cut(number, ".")
	if strings.Trim(fraction, "0") == "" {
		return whole
	}
	return number
}

func wordsOfList(list []gjson.Result) string {
	if text, ok := fromBytes(list); ok {
		return text
	}
	// Elements are lines, unless they are the plain and the marked-up pieces of one text.
	separator := "\n"
	isString := func(piece gjson.Result) bool { return piece.Type == gjson.String }
	isInline := func(piece gjson.Result) bool { return piece.IsObject() && piece.Get("type").Str == "text" }
	isMixed := slices.ContainsFunc(list, isString) && slices.ContainsFunc(list, gjson.Result.IsObject)
	if isMixed || slices.ContainsFunc(list, isInline) {
		separator = ""
	}
	var pieces []string
	for _, piece := range list {
		if text := Words(piece); text != "" {
			pieces = append(pieces, text)
		}
	}
	return strings.Join(pieces, separator)
}

// fromBytes reads a text that is written as its bytes, as journald writes one with
// control characters. A list of small numbers with no letter in it is no text.
func fromBytes(list []gjson.Result) (string, bool) {
	var text []byte
	for _, element := range list {
		if element.Type != gjson.Number || element.Num != float64(byte(element.Int())) {
			return "", false
		}
		text = append(text, byte(element.Int()))
	}
	hasLetter := slices.ContainsFunc(text, func(b byte) bool { return b >= 'A' })
	return strings.ToValidUTF8(string(text), "\uFFFD"), hasLetter
}

// wordKeys are where blocks, attachments and errors keep their words, in reading order.
var wordKeys = [...]string{"pretext", "title", "text", "message", "value", "fields", "elements", "blocks"}

func wordsOfObject(object gjson.Result) string {
	switch object.Get("type").Str {
	case "actions", "button":
		return "" // "Approve" on a button is no request
	case "user":
		return "@" + object.Get("user_id").Str
	}
	var lines []string
	for _, key := range wordKeys {
		if text := Words(object.Get(key)); text != "" {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, "\n")
}
