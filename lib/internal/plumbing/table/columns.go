package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/lazyregexp"
)

// columns are what a header says of its table.
type columns struct {
	opts      Options
	separator string
	isOwn     bool     // a Writer wrote the table
	names     []string // as they were written; "" for a column with none
	keys      []string
	fields    []placedField
	// least is how many cells a row must have. Some programs leave out the empty
	// ones at its end, but a row that stops before its text was broken in two.
	least int
	// hasData says that a row has been read, so that no row of units can follow.
	hasData bool
}

// A placedField is a field that the table has a column for.
type placedField struct {
	Field
	column int
	// clockColumn has the time of day, if that is kept apart from the date. Otherwise it is -1.
	clockColumn int
}

func newColumns(cells []string, separator rune, opts Options) (*columns, error) {
	c := &columns{opts: opts, separator: string(separator), isOwn: slices.ContainsFunc(cells, marksOwn)}
	if !c.isOwn && opts.Foreign != nil {
		return nil, opts.Foreign
	}
	taken := map[string]bool{}
	for i, name := range cells {
		name = strings.TrimSpace(name)
		c.names = append(c.names, name)
		plain := cmp.Or(Key(name), "column_"+strconv.Itoa(i+1))
		key := plain
		for n := 2; taken[key]; n++ {
			key = plain + "_" + strconv.Itoa(n)
		}
		taken[key] = true
		c.keys = append(c.keys, key)
	}
	c.least = min(2, len(cells))
	if err := c.place(); err != nil {
		return nil, err
	}
	return c, nil
}

// place finds each field's column.
func (c *columns) place() error {
	var missing *Field // the first that is needed
	hasNeeded := false
	for _, f := range c.opts.Fields {
		column := f.find(c.keys)
		switch {
		case column < 0 && f.Chosen != "":
			return fmt.Errorf("%s %q names no column; the table has: %s", f.Flag, f.Chosen, c.list())
		case column < 0 && f.Needed && missing == nil:
			missing = &f
		case column >= 0 && f.Needed:
			hasNeeded = true
			c.least = max(c.least, column+1)
		}
		if column >= 0 {
			c.fields = append(c.fields, placedField{Field: f, column: column, clockColumn: c.clockColumn(column)})
		}
	}
	if missing == nil || hasNeeded || c.isOwn {
		return nil
	}
	remedy := "give one that name"
	if missing.Flag != "" {
		remedy = "name one with " + missing.Flag
	}
	return fmt.Errorf("the table has no %s column (it has: %s); %s", missing.Key, c.list(), remedy)
}

// clockColumn finds "Time" for "Date", and "Sent Time" for "Sent Date".
func (c *columns) clockColumn(dateColumn int) int {
	key := c.keys[dateColumn]
	other := strings.NewReplacer("date", "time", "날짜", "시간", "datum", "uhrzeit", "fecha", "hora").Replace(key)
	if other == key {
		return -1
	}
	return slices.Index(c.keys, other)
}

func (c *columns) list() string {
	const mostListed = 20
	var listed []string
	for _, key := range c.keys[:min(len(c.keys), mostListed)] {
		listed = append(listed, fmt.Sprintf("%.40s", key))
	}
	return strings.Join(listed, ", ")
}

// record returns a row as a JSON object.
func (c *columns) record(r row) ([]byte, error) {
	cells, err := c.fit(r)
	if err != nil {
		return nil, err
	}
	if c.isOwn {
		return c.ownRecord(cells)
	}
	return c.plainRecord(cells)
}

func (c *columns) plainRecord(cells []string) ([]byte, error) {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	if err := c.checkIsData(cells); err != nil {
		return nil, err
	}
	var record object
	for i, cell := range cells {
		isPadding := c.names[i] == "" && cell == ""
		isField := func(f placedField) bool { return f.column == i }
		isRenamed := c.opts.Renames && slices.ContainsFunc(c.fields, isField)
		if !isPadding && !isRenamed && !c.opts.OnlyFields {
			record.set([]string{c.keys[i]}, quote(cell))
		}
	}
	for _, f := range c.fields {
		value, err := c.read(f, cells)
		if err != nil {
			return nil, err
		}
		record.set([]string{f.Key}, quote(value))
	}
	return record.appendTo(nil), nil
}

func quote(text string) []byte { return jsonl.AppendString(nil, text) }

// fit returns a cell for each column.
func (c *columns) fit(r row) ([]string, error) {
	cells := r.cells
	width := len(c.keys)
	switch {
	case width == 1 && len(cells) > 1: // with one column, people do not quote a comma
		return []string{string(r.raw)}, nil
	case len(cells) < c.least:
		return nil, fmt.Errorf("the row has only %d of %d cells; complete or remove it, "+
			"and put quotes round a cell that has a line break", len(cells), width)
	case len(cells) < width:
		return append(cells, make([]string, width-len(cells))...), nil
	case row{cells: cells[width:]}.filled() > 0:
		return nil, fmt.Errorf("the row has %d cells and the header %d; put quotes round a cell that has %q in it",
			len(cells), width, c.separator)
	}
	return cells[:width], nil
}

// unit matches what is written under a column's name: $, %, (EUR), [kg].
var unit = lazyregexp.New(`^(\p{Sc}|%|°[CF]|kg|km|cm|mm|ms|EUR|USD|GBP|KRW|\(\PN{1,6}\)|\[\PN{1,6}\])$`)

// checkIsData refuses a row of totals or of units, which would pass for a record.
func (c *columns) checkIsData(cells []string) error {
	filled := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" })
	if len(filled) == 0 {
		return errors.New("the record has no values; remove it")
	}
	hasWords := slices.ContainsFunc(filled[1:], func(cell string) bool { return !isValue(cell) })
	isTotal := slices.Contains([]string{"total", "totals", "grand_total", "sum", "summe", "합계"}, Key(filled[0]))
	if isTotal && !hasWords && len(filled) > 1 {
		return errors.New("this is a row of totals; remove it")
	}
	isFirst := !c.hasData
	c.hasData = true
	hasMoreThanUnits := slices.ContainsFunc(filled, func(cell string) bool { return !unit().MatchString(cell) })
	if isFirst && !hasMoreThanUnits && len(cells) > 1 {
		return errors.New("this is a row of units; remove it")
	}
	hasField := slices.ContainsFunc(c.fields, func(f placedField) bool { return cells[f.column] != "" })
	needsField := slices.ContainsFunc(c.fields, func(f placedField) bool { return f.Needed })
	if needsField && !hasField {
		return fmt.Errorf("the row has no %s; fill it in, or remove the row", c.fields[0].Key)
	}
	return nil
}
