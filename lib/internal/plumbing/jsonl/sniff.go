package jsonl

import (
	"bytes"
	"cmp"
	"strings"
)

// binaryKind names a file that is not text, with its remedy, or returns "".
func binaryKind(head []byte) string {
	has := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case has("\x1f\x8b"):
		return "this is a gzip file, not JSON; pipe it through zcat"
	case has("\x28\xb5\x2f\xfd"):
		return "this is a zstd file, not JSON; pipe it through zstdcat"
	case has("PK\x03\x04"):
		return "this is a zip archive or a spreadsheet, not JSON; unpack it, or export it as JSON"
	case has("%PDF"):
		return "this is a PDF, not JSON; extract its text first"
	case bytes.IndexByte(head[:min(len(head), 512)], 0) >= 0 && !bytes.Contains(head, []byte("\n{\"")):
		return "this is a binary file, not JSON; give JSON Lines or a JSON array"
	}
	return ""
}

// textKind says what text that is not JSON looks like, and what to do.
func textKind(head []byte, textHint string) string {
	const convert = "; convert it to JSON Lines, one object a line"
	lines := strings.SplitN(string(head[:min(len(head), 4096)]), "\n", 3)
	first := strings.TrimSpace(lines[0])
	has := func(prefix string) bool { return strings.HasPrefix(first, prefix) }
	switch {
	case has(`"{`):
		return "this looks like JSON inside quotes, as a spreadsheet saves a cell; save it as plain text instead"
	case has("["):
		return `this is not an array of JSON objects; each record must look like {"key": "value"}`
	case has("<"):
		return "this looks like XML or HTML, not JSON" + convert
	case has("From ") || has("From:") || has("Return-Path:") || has("Received:") || has("Delivered-To:"):
		return "this looks like mail, not JSON; give its file name to judge-classify"
	case has("---") || has("- "):
		return "this looks like YAML, not JSON" + convert + " (yq -o json does)"
	case isTable(lines, "\t"):
		return "this looks like TSV, not JSON" + convert + " (mlr --itsv --ojsonl cat does)"
	case isTable(lines, ",") || isTable(lines, ";") || has("sep="):
		return "this looks like CSV, not JSON" + convert + " (mlr --icsv --ojsonl cat does)"
	}
	return "this looks like plain text, not JSON; " + cmp.Or(textHint, "give JSON Lines or a JSON array")
}

// isTable reports whether the first line is short column names, and the second
// has as many fields.
func isTable(lines []string, separator string) bool {
	names := strings.Split(strings.TrimSpace(lines[0]), separator)
	for _, name := range names {
		if len(strings.Fields(name)) > 2 {
			return false
		}
	}
	return len(names) > 1 && len(lines) > 1 && strings.Count(lines[1], separator) >= len(names)-1
}
