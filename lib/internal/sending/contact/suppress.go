package contact

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
	"github.com/judge/judge/lib/internal/sending/recipient"
)

// A suppression is the recipients who must get nothing. It may be used concurrently.
type suppression struct {
	listed []string // in the policy itself
	path   string   // of a file with more; may be ""

	mu     sync.RWMutex // guards what follows
	people map[string]bool
	read   os.FileInfo // the file, when people was filled
}

// newSuppression returns nil if there is no list.
func newSuppression(listed []string, path string) (*suppression, error) {
	if len(listed) == 0 && path == "" {
		return nil, nil
	}
	s := &suppression{listed: listed, path: path, people: keysOf(listed)}
	return s, s.refresh()
}

func keysOf(spellings []string) map[string]bool {
	keys := make(map[string]bool, len(spellings))
	for _, spelling := range spellings {
		keys[recipient.Key(spelling)] = true
	}
	return keys
}

// has also finds an address whose whole domain is listed, as *@example.com.
func (s *suppression) has(spelling string) bool {
	if s == nil || spelling == "" {
		return false
	}
	key := recipient.Key(spelling)
	_, domain, isAddress := strings.Cut(key, "@")
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.people[key] || (isAddress && s.people["*@"+domain])
}

// refresh reads the file if it has changed, so that a server that runs for months
// honours an opt-out at once.
func (s *suppression) refresh() error {
	if s == nil || s.path == "" {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	file, err := os.Open(s.path)
	if err != nil {
		return fmt.Errorf("suppress_file: %w; check the path", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return fmt.Errorf("suppress_file: %w", err)
	}
	if s.read != nil && unchanged(s.read, info) {
		return nil
	}
	spellings, err := readRecipients(file, s.path)
	if err != nil {
		return fmt.Errorf("suppress_file: %w", err)
	}
	s.people = keysOf(append(spellings, s.listed...))
	s.read = info
	return nil
}

func unchanged(before, now os.FileInfo) bool {
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}

// readRecipients reads one recipient a line, or else a table. Any fault fails the
// whole list, since somebody on it would otherwise be contacted.
func readRecipients(r io.Reader, name string) (spellings []string, err error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	text, err := textenc.Encoding{}.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	if len(bytes.TrimSpace(text)) == 0 { // which is what a failed export leaves
		return nil, fmt.Errorf(`%s is empty; restore it, or if nobody is suppressed yet, write "# nobody" in it`, name)
	}
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.Trim(line, ` "'`)
		if strings.HasPrefix(line, "# ") {
			continue
		}
		if !isOneRecipient(line) {
			return readRecipientTable(text, name)
		}
		spellings = append(spellings, line)
	}
	return spellings, nil
}

func isOneRecipient(line string) bool {
	tidy := recipient.Tidy(line)
	addressAndMore := strings.Contains(tidy, "@") && strings.Contains(tidy, " ")
	return strings.Count(line, "@") <= 1 && !addressAndMore && !strings.ContainsAny(tidy, ",;\t\"")
}

// readRecipientTable takes every column that may name a recipient: a row often
// has an address, a phone number and an id, and packets may use any of them.
func readRecipientTable(text []byte, name string) (spellings []string, err error) {
	var fields []table.Field
	for _, column := range recipientField().Names {
		fields = append(fields, table.Field{Key: column, Names: []string{column}, Kind: table.ID, Needed: true})
	}
	rows := table.NewReader(bytes.NewReader(text), name, table.Options{Fields: fields, OnlyFields: true})
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return spellings, nil
		}
		if err != nil {
			return nil, fmt.Errorf("%w\ngive one recipient a line, or CSV with a column named recipient", err)
		}
		for _, cell := range gjson.ParseBytes(row.Raw).ForEach {
			spellings = append(spellings, textOf(cell))
		}
	}
}
