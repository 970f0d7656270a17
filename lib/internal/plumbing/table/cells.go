package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/judge/judge/lib/internal/plumbing/clock"
	"github.com/judge/judge/lib/internal/plumbing/lazyregexp"
)

// read returns a field's value in a row.
func (c *columns) read(f placedField, cells []string) (string, error) {
	cell := cells[f.column]
	var value string
	var err error
	switch {
	case cell == "" || f.Kind == Text:
		return cell, nil
	case f.Kind == ID:
		value, err = readID(cell)
	default:
		value, err = c.readTime(f, cells)
	}
	if err != nil {
		return "", fmt.Errorf("%s %.40q %w", c.keys[f.column], cell, err)
	}
	return value, nil
}

var (
	// Exports write ="007" so that a spreadsheet keeps the zeros.
	textFormula   = lazyregexp.New(`^="([^"]*)"$`)
	wholeWithDot  = lazyregexp.New(`^(\d+)[.,]00?$`)
	withThousands = lazyregexp.New(`^\d{1,3}(,\d{3})+$`)
	withExponent  = lazyregexp.New(`^\d([.,]\d+)?E\+\d\d$`)
)

func readID(cell string) (string, error) {
	switch {
	case textFormula().MatchString(cell):
		return textFormula().ReplaceAllString(cell, "$1"), nil
	case wholeWithDot().MatchString(cell):
		return wholeWithDot().ReplaceAllString(cell, "$1"), nil
	case withThousands().MatchString(cell):
		return strings.ReplaceAll(cell, ",", ""), nil
	case withExponent().MatchString(cell):
		return readExponent(cell)
	}
	return unguard(cell), nil
}

// readExponent refuses a number that has lost digits, since it would be the same id
// as its neighbours.
func readExponent(cell string) (string, error) {
	const roundedFrom = 1e11 // spreadsheets write a smaller number in full, unless told otherwise
	cell = strings.Replace(cell, ",", ".", 1)
	number, _ := strconv.ParseFloat(cell, 64) // the pattern has checked it
	whole := strconv.FormatFloat(number, 'f', -1, 64)
	mantissa, _, _ := strings.Cut(cell, "E")
	hasAllDigits := len(mantissa)-len(".") >= len(whole)
	if number >= roundedFrom && !hasAllDigits {
		return "", errors.New("was rounded by a spreadsheet; format the column as text, and export it again")
	}
	return whole, nil
}

var timeOfDay = lazyregexp.New(`(?i)^(오전|오후)? ?\d\d?:\d\d(:\d\d(\.\d+)?)?\pZ?([ap]\.?m\.?)?$`)

func (c *columns) readTime(f placedField, cells []string) (string, error) {
	cell := cells[f.column]
	if timeOfDay().MatchString(cell) && f.Chosen == "" {
		return "", nil // the column says nothing of the day
	}
	if f.clockColumn >= 0 && timeOfDay().MatchString(cells[f.clockColumn]) && !strings.Contains(cell, ":") {
		cell += " " + cells[f.clockColumn]
	}
	instant, err := clock.ParseCell(cell, c.opts.Zone, c.opts.DateOrder)
	switch {
	case errors.Is(err, clock.ErrTwoReadings):
		return "", fmt.Errorf("has %w; pass --date-order dmy or --date-order mdy", err)
	case err != nil && f.Flag != "":
		return "", fmt.Errorf("is %w, or name another column with %s", err, f.Flag)
	case err != nil:
		return "", fmt.Errorf("is %w", err)
	}
	return instant.Format(time.RFC3339Nano), nil
}
