package mail

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
)

// toUTF8 decodes text by its declared charset. With none, the library goes by
// an HTML document's own declaration, and then by its default, Windows-1252.
func toUTF8(data []byte, label string) string {
	if len(data) == 0 {
		return ""
	}
	name := charsetName(label)
	// The library looks for UTF-8 in the first kilobyte only, and so would
	// garble a mail whose first accent comes later.
	// ASCII is UTF-8 too, unless it declares another charset, which takes a "=".
	if (name == "" || name == "utf-8") && utf8.Valid(data) {
		if name != "" || utf8.RuneCount(data) < len(data) || !bytes.Contains(data, []byte("=")) {
			return strings.TrimPrefix(string(data), "\uFEFF")
		}
	}
	encoding, _, _ := charset.DetermineEncoding(data, "text/plain; charset="+name)
	text, _ := encoding.NewDecoder().Bytes(data) // it replaces what it cannot read
	return strings.TrimPrefix(string(text), "\uFEFF")
}

// codePages are labels that Windows mail programs write and the library lacks.
var codePages = map[string]string{"cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5"}

// charsetName returns the library's name for a label, or "" if the label
// declares nothing that can be used.
func charsetName(label string) string {
	label = strings.ToLower(strings.TrimSpace(label))
	switch label {
	case "us-ascii", "ascii", "ansi_x3.4-1968":
		return "" // cron and mail(1) write these whatever the bytes are
	}
	_, name := charset.Lookup(cmp.Or(codePages[label], label))
	if name == "replacement" {
		return "" // the library would turn the whole text into one U+FFFD
	}
	return name
}
