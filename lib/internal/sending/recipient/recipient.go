// Package recipient tells when two spellings name one person.
//
// A recipient may also be an opaque id, in which case and punctuation matter. So
// only what has the shape of an address, a phone number, a UUID or a whole
// number is respelled.
package recipient

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Tidy returns the spelling that the ledger keeps: an address in lower case and
// without its owner's name, a phone number as digits after any plus, and 7031
// for 7031.0.
func Tidy(spelling string) string {
	name := norm.NFC.String(strings.TrimSpace(spelling))
	name = withoutOwner(name)
	name = withoutScheme(name)
	if strings.Contains(name, "@") || isUUID(name) {
		return strings.ToLower(name)
	}
	if number, ok := wholeNumber(name); ok {
		return number
	}
	if number, ok := phoneNumber(name); ok {
		return number
	}
	return name
}

// Key is equal for all spellings of one person. It drops a phone number's plus,
// as spreadsheets do. The state file's indexes hold keys, so a change here needs
// a migration.
func Key(spelling string) string {
	name := Tidy(spelling)
	if digits, international := strings.CutPrefix(name, "+"); international && allDigits(digits) {
		return digits
	}
	return name
}

// withoutOwner reads "Name <address>" and "address (Name)". net/mail would refuse
// a phone number there, and a name with a comma that is not quoted.
func withoutOwner(name string) string {
	_, rest, _ := strings.Cut(name, "<")
	address, closed := strings.CutSuffix(rest, ">")
	address = strings.TrimSpace(address)
	_, isPhone := phoneNumber(address)
	if closed && !strings.Contains(address, "<") && (isPhone || strings.Contains(address, "@")) {
		return address
	}
	address, _, commented := strings.Cut(name, " (")
	if commented && strings.HasSuffix(name, ")") && strings.Contains(address, "@") {
		return strings.TrimSpace(address)
	}
	return name
}

func withoutScheme(name string) string {
	scheme, rest, _ := strings.Cut(name, ":")
	rest = strings.TrimSpace(rest)
	isScheme := strings.EqualFold(scheme, "mailto") || strings.EqualFold(scheme, "tel")
	if isScheme && rest != "" {
		return rest
	}
	return name
}

func isUUID(name string) bool {
	const example = "123e4567-e89b-12d3-a456-426614174000"
	return len(name) == len(example) &&
		strings.Count(name, "-") == strings.Count(example, "-") &&
		strings.Trim(name, "-0123456789abcdefABCDEF") == ""
}

// wholeNumber reads an id that has been through a column of floats: 7031.0 or 7.031e3.
func wholeNumber(name string) (string, bool) {
	whole, fraction, hasPoint := strings.Cut(name, ".")
	if !hasPoint || !allDigits(whole) {
		return "", false
	}
	if fraction != "" && strings.Trim(fraction, "0") == "" {
		return whole, true
	}
	if !strings.ContainsAny(fraction, "eE") {
		return "", false
	}
	const largestExact = 1 << 53 // in a float64
	value, err := strconv.ParseFloat(name, 64)
	number := strconv.FormatFloat(value, 'f', -1, 64)
	return number, err == nil && value <= largestExact && allDigits(number)
}

// A phone number has this many digits; E.164 sets the upper bound.
const (
	fewestDigits = 7
	mostDigits   = 15
)

// phoneNumber reads digits in groups, with or without a plus. It supplies no
// country code, since it cannot know the country.
func phoneNumber(name string) (string, bool) {
	international := strings.HasPrefix(strings.TrimLeftFunc(name, isSeparator), "+")
	if international {
		name = strings.Replace(name, "+", "", 1)
		name = strings.Replace(name, "(0)", "", 1) // as in +44 (0)20: dialled only from inside the country
	}
	groups := strings.FieldsFunc(name, isSeparator)
	digits := strings.Join(groups, "")
	if !allDigits(digits) || len(digits) < fewestDigits || len(digits) > mostDigits {
		return "", false
	}
	if international {
		return "+" + digits, true
	}
	// 12-3456789 is likelier an id in two parts, and another person than 123-456789.
	twoPartID := len(groups) <= 2 && !strings.ContainsFunc(name, unicode.IsSpace) && !strings.Contains(name, "(")
	ipAddress := len(groups) == 4 && name == strings.Join(groups, ".") && len(groups[3]) <= len("255")
	return digits, !twoPartID && !ipAddress
}

// isSeparator includes the invisible marks that come along when a number is
// copied from an address book.
func isSeparator(r rune) bool {
	return strings.ContainsRune("()./", r) || unicode.In(r, unicode.White_Space, unicode.Pd, unicode.Cf)
}

func allDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }
