package table

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

// searchedRows is how far down a header is looked for.
const searchedRows = 30

// A header is a row that may name the columns, with the evidence for that. The
// zero header says that none was found.
type header struct {
	line      int
	separator rune
	isFirst   bool // no filled row is above it

	filled    int  // cells
	usual     int  // cells that have a usual name
	values    int  // cells that are a number, a date or an address
	sentences int  // cells that are too long for a name, or end as a sentence does
	hasText   bool // a cell has a usual name of a text
	isSpaced  bool // a space follows a separator, as in prose

	rowsBelow   int
	rowsFit     bool // each row below has as many cells
	headsValues bool // some column has nothing but values below it
}

// findHeader returns the likeliest header in the start of a table, with any separator.
func (o Options) findHeader(text []byte) header {
	separators := []rune{',', ';', '\t'}
	if named, ok := namedSeparator(text); ok {
		separators = []rune{named}
	}
	usual := o.usualNames()
	var best header
	for _, separator := range separators {
		rows := firstRows(text, separator)
		for i := range rows {
			h := weigh(rows[i], rows[i+1:], usual)
			if !h.mayFollow(rows[:i]) {
				continue
			}
			h.separator = separator
			h.isFirst = i == 0
			isLastResort := o.Forced && h.filled > 1
			if (h.isPlausible() || isLastResort) && h.beats(best) {
				best = h
			}
		}
	}
	return best
}

// namedSeparator reads the first line "sep=;", with which a file tells Excel its separator.
func namedSeparator(text []byte) (rune, bool) {
	line, _, _ := bytes.Cut(text, []byte("\n"))
	named, found := strings.CutPrefix(strings.ToLower(strings.Trim(string(line), "\"\r ")), "sep=")
	if !found || named == "" {
		return 0, false
	}
	separator := rune(named[0])
	isUsable := separator == '\t' || strings.ContainsRune(",;|:~^", separator)
	return separator, isUsable
}

// firstRows returns the first rows that are well formed and not empty.
func firstRows(text []byte, separator rune) []row {
	s := newScanner(bytes.NewReader(withLineFeeds(text)), separator, len(text)+1)
	var rows []row
	for range searchedRows {
		r, err := s.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil && r.filled() > 0 {
			rows = append(rows, r)
		}
	}
	return rows
}

// widestNote is the cells of a note on an export, such as "Exported by,Ana".
const widestNote = 2

// mayFollow reports whether the rows above could be a title or notes. They are
// dropped, so they must not look like rows of the same table.
func (h header) mayFollow(above []row) bool {
	widest := 0
	for _, r := range above {
		widest = max(widest, r.filled())
	}
	isAfterGap := len(above) > 0 && h.line > above[len(above)-1].lastLine()+1
	followsNotes := widest <= widestNote && h.filled > 1 && (isAfterGap || h.isSure())
	return widest < h.filled || followsNotes
}

func weigh(r row, below []row, usual map[string]bool) header {
	h := header{line: r.line, filled: r.filled(), isSpaced: r.isSpaced, rowsBelow: len(below)}
	h.rowsFit = !slices.ContainsFunc(below, func(b row) bool { return len(b.cells) != len(r.cells) })
	for i, cell := range r.cells {
		cell = strings.TrimSpace(cell)
		switch {
		case cell == "":
		case isSentence(cell):
			h.sentences++
		case usual[squash(cell)] || marksOwn(cell):
			h.usual++
			h.hasText = h.hasText || slices.Contains(TextNames, Key(cell))
		case isValue(cell):
			h.values++
		}
		hasWords := func(b row) bool { return i >= len(b.cells) || !isValue(b.cells[i]) }
		if len(below) > 0 && !slices.ContainsFunc(below, hasWords) {
			h.headsValues = true
		}
	}
	return h
}

func isSentence(cell string) bool {
	const mostWords = 4
	words := len(strings.Fields(cell))
	isAbbreviated := strings.HasSuffix(strings.ToLower(cell), " no.")
	hasStop := strings.ContainsAny(cell[len(cell)-1:], ".!?") && !isAbbreviated
	// Such a cell is JSON, or a whole row that has another separator.
	hasSyntax := strings.ContainsAny(cell, "{}\",;\t")
	return words > mostWords || (words > 1 && hasStop) || hasSyntax
}

func isValue(cell string) bool {
	letters := 0
	digits := 0
	for _, r := range cell {
		if unicode.IsLetter(r) {
			letters++
		}
		if unicode.IsDigit(r) {
			digits++
		}
	}
	return digits > letters || strings.Index(cell, "@") > 0
}

// isPlausible reports whether the row may be taken as the header of what is known
// to be a table. Taking a row of data for it would lose that row.
func (h header) isPlausible() bool {
	if h.usual > 0 {
		return h.values <= h.usual
	}
	hasOnlyNames := h.values == 0 && h.sentences == 0
	return hasOnlyNames && (h.rowsFit || !h.isSpaced)
}

// isSure reports whether the row is a header whatever follows it.
func (h header) isSure() bool { return h.usual > 1 && h.values == 0 }

// isSettled reports whether the rows that are yet to come need not be waited for.
func (h header) isSettled() bool {
	mayBeNote := h.filled <= widestNote && !h.hasText
	hasRows := h.usual > 0 && h.rowsBelow > 0 && h.rowsFit
	return h.isSure() || (hasRows && !mayBeNote)
}

// provesTable reports whether an input that might be anything is a table.
func (h header) provesTable() bool {
	if h.filled <= 1 {
		return h.isFirst && h.usual == 1
	}
	isGrid := h.rowsBelow > 0 && h.rowsFit && !h.isSpaced
	hasColumns := isGrid && (h.usual > 0 || h.headsValues)
	return h.isSure() || hasColumns
}

// beats is false for a tie, so the higher row and the commoner separator win.
func (h header) beats(other header) bool {
	return cmp.Or(cmp.Compare(h.rank(), other.rank()), cmp.Compare(h.filled, other.filled)) > 0
}

// rank puts usual names first. But a lone one, such as "Comments", may be the
// title over a grid whose names are unusual.
func (h header) rank() int {
	switch {
	case h.filled == 0:
		return -1
	case h.filled > 1 && h.usual > 0:
		return 2 + h.usual
	case h.filled > 1 && h.rowsBelow > 0 && h.rowsFit && !h.isSpaced:
		return 2
	}
	return h.usual
}
