package table

// A Writer's table differs from others in ways that let it be read back:
//
//   - A column's name is a path, such as verdict.category, and keeps its letter case.
//   - A cell that is a JSON number, boolean, list or object is read as one, unless
//     it is a Field's. An empty cell is no value, and spaces count.
//   - Text that a spreadsheet would run as a formula has an apostrophe before it.
//   - The last column holds, as JSON, the values that have no column of their own.
//     It also repeats a nested text that looks like a number, as a handle may, so
//     that it stays text. At the top that would repeat most of a user's own table.

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
)

const otherFields = "other_fields"

// marksOwn reports whether only a Writer gives a column this name. The stages'
// fields count too, since a user may well delete a last column that is empty.
func marksOwn(name string) bool {
	root, _, isPath := strings.Cut(name, ".")
	return name == otherFields || (isPath && slices.Contains([]string{"verdict", "route", "answers", "result"}, root))
}

// pathKey writes a key as one step of a path.
var pathKey = strings.NewReplacer(`\`, `\\`, ".", `\.`)

func splitPath(name string) (path []string) {
	var key []byte
	for i := 0; i < len(name); i++ {
		if name[i] == '.' && len(path) < jsonl.MaxDepth {
			path = append(path, string(key))
			key = key[:0]
			continue
		}
		if name[i] == '\\' && i+1 < len(name) {
			i++
		}
		key = append(key, name[i])
	}
	return append(path, string(key))
}

// needsGuard reports whether a spreadsheet could take text for a formula. It looks
// past apostrophes, so that unguard can tell the one that was added.
func needsGuard(text string) bool {
	text = strings.TrimLeft(text, "'")
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	startsFormula := strings.ContainsRune("=+-@＝＋－＠", first) && !isNegativeNumber(text)
	return startsFormula || strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "\r")
}

func isNegativeNumber(text string) bool {
	digits, isNegative := strings.CutPrefix(text, "-")
	return isNegative && digits != "" && strings.Trim(strings.Replace(digits, ".", "", 1), "0123456789") == ""
}

func guard(text string) string {
	if needsGuard(text) {
		return "'" + text
	}
	return text
}

func unguard(cell string) string {
	if needsGuard(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

func (c *columns) ownRecord(cells []string) ([]byte, error) {
	var record object
	for i, cell := range cells {
		switch {
		case cell == "":
		case c.names[i] != otherFields:
			record.set(splitPath(unguard(c.names[i])), ownValue(cell))
		case !isJSON(cell) || cell[0] != '{':
			return nil, fmt.Errorf("%s is not a JSON object; mend the cell, or empty it", otherFields)
		default:
			for name, value := range jsonl.Fields(cell) {
				record.set(splitPath(name), jsonl.Compact([]byte(value)))
			}
		}
	}
	for _, f := range c.fields {
		if err := c.setOwnField(&record, f, cells); err != nil {
			return nil, err
		}
	}
	return record.appendTo(nil), nil
}

// setOwnField makes a field's value text, whatever it looks like. A spreadsheet
// that saved the table again may have rewritten its times and long numbers.
func (c *columns) setOwnField(record *object, f placedField, cells []string) (err error) {
	value := unguard(cells[f.column])
	mayBeRewritten := f.Kind == Time || (f.Kind == ID && withExponent().MatchString(value))
	if mayBeRewritten {
		value, err = c.read(f, cells)
	}
	_, isSet := record.members[f.Key]
	isFirstNeeded := f.Needed && f.Key == c.opts.Fields[0].Key // an empty text is still a text
	if value != "" || (isFirstNeeded && !isSet) {
		record.set([]string{f.Key}, quote(value))
	}
	return err
}

func ownValue(cell string) []byte {
	switch {
	case cell == "TRUE" || cell == "FALSE": // as a spreadsheet saves them
		return []byte(strings.ToLower(cell))
	case cell[0] != '"' && cell != "null" && cell == strings.TrimSpace(cell) && isJSON(cell):
		return jsonl.Compact([]byte(cell))
	}
	return quote(unguard(cell))
}

// looksTyped reports whether a text's cell would be read as something else.
func looksTyped(text string) bool { return text != "" && ownValue(guard(text))[0] != '"' }

// isJSON uses encoding/json, which unlike gjson bounds the depth that it recurses to.
func isJSON(cell string) bool { return json.Valid([]byte(cell)) }
