package table_test

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/plumbing/jsonl"
	"github.com/judge/judge/lib/internal/plumbing/table"
	"github.com/judge/judge/lib/triage"
)

func messages() table.Options {
	return table.Options{Zone: time.UTC, OnlyFields: true, Fields: []table.Field{
		{Key: "text", Names: table.TextNames, Endings: table.TextEndings, Needed: true, Flag: "--text-path"},
		{Key: "id", Names: table.IDNames, Kind: table.ID},
		{Key: "at", Names: table.TimeNames, Kind: table.Time},
	}}
}

// read returns a line for each record and each error.
func read(t rapid.TB, in io.Reader, opts table.Options) (lines []string) {
	r := table.NewReader(in, "t", opts)
	for {
		rec, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return lines
		case errors.Is(err, jsonl.ErrSameAgain):
		case triage.IsInputError(err):
			lines = append(lines, err.Error())
		case err != nil:
			t.Fatal(err)
		case !json.Valid(rec.Raw):
			t.Fatalf("not JSON: %s", rec.Raw)
		default:
			lines = append(lines, string(rec.Raw))
		}
	}
}

func TestWaysOfSavingChangeNothing(t *testing.T) {
	const rows = "7,\"Call me, please\"\n8,\"two\nlines\"\n"
	want := []string{`{"id":"7","text":"Call me, please"}`, `{"id":"8","text":"two\nlines"}`}
	for name, text := range map[string]string{
		"plain":          "id,text\n" + rows,
		"semicolons":     "id;text\n7;Call me, please\n8;\"two\nlines\"\n",
		"tabs":           "id\ttext\n7\tCall me, please\n8\t\"two\nlines\"\n",
		"capitals":       "ID ,Text \n" + rows,
		"mark and CRLF":  "\uFEFF" + strings.ReplaceAll("id,text\n"+rows, "\n", "\r\n"),
		"CR":             strings.ReplaceAll("id,text\n"+rows, "\n", "\r"),
		"no last LF":     strings.TrimSpace("id,text\n" + rows),
		"empty rows":     "\n,\nid,text\n,\n  \n" + rows + ",\n\n",
		"title":          "Messages\nid,text\n" + rows,
		"usual title":    "Comments,\n,\nid,text\n" + rows,
		"title in prose": "Tickets, March 2027\n\nid,text\n" + rows,
		"notes":          "Name,My report\nDate,2027-01-14\n\nid,text\n" + rows,
		"notes, no gap":  "Report,Weekly\nid,text\n" + rows,
		"sep":            "sep=|\nid|text\n7|Call me, please\n8|\"two\nlines\"\n",
		"fence":          "```csv\nid,text\n" + rows + "```\n",
		"spaces":         "id, text\n7 , \" Call me, please \"\n8, \"two\nlines\"\n",
		"padding":        "id,text,\n7,\"Call me, please\",\n8,\"two\nlines\",,\n",
		"joined":         "id,text\n7,\"Call me, please\"\n\uFEFFid,text\n8,\"two\nlines\"\n",
	} {
		for _, in := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			if diff := cmp.Diff(want, read(t, in, table.Options{})); diff != "" {
				t.Errorf("%s, %T (-want +got):\n%s", name, in, diff)
			}
		}
	}
}

func TestRows(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       []string // the start of each line
	}{
		{"usual names", "Ticket ID,Created At,Ticket Body\n7031.0,14.01.2027 15:30,hi\n",
			[]string{`{"text":"hi","id":"7031","at":"2027-01-14T15:30:00Z"}`}},
		{"date and time apart", "Date,Time,Message\n1/14/27,3:30 PM,hi\n",
			[]string{`{"text":"hi","at":"2027-01-14T15:30:00Z"}`}},
		{"a time with no day", "time,text\n15:30,hi\n", []string{`{"text":"hi","at":""}`}},
		{"two readings", "date,text\n03/04/2027,a\n13/04/2027,b\n", []string{
			`t:2: date "03/04/2027" has two readings, with the day or the month first; pass --date-order dmy or`,
			`{"text":"b","at":"2027-04-13T00:00:00Z"}`}},
		{"ids", "id,text\n007,a\n\"=\"\"007\"\"\",b\n\"1,041\",c\n1.041E+03,d\n1.10,e\n1.23457E+17,f\n", []string{
			`{"text":"a","id":"007"}`, `{"text":"b","id":"007"}`, `{"text":"c","id":"1041"}`,
			`{"text":"d","id":"1041"}`, `{"text":"e","id":"1.10"}`, `t:7: id "1.23457E+17" was rounded`}},
		{"one column", "Text\nHello, world\nBye, now\n", []string{`{"text":"Hello, world"}`, `{"text":"Bye, now"}`}},
		{"quotes as words", "id\ttext\n1\t\"Soon\" he said\n2\ta 5\" disk\n3\tc\n",
			[]string{`{"text":"\"Soon\" he said"`, `{"text":"a 5\" disk"`, `{"text":"c"`}},
		{"a torn row costs only itself", "id,text\n1,\"torn\n2,b\n3,\"c, d\"\n4,\"torn\n5,e\n", []string{
			"t:2: a cell's quotes", `{"text":"b"`, `{"text":"c, d"`, "t:5: a cell's quotes", `{"text":"e"`}},
		{"too many cells", "id,text\n1,a, b\n", []string{"t:2: the row has 3 cells and the header 2"}},
		{"too few", "id,note_id,text,label\n1,2,a\n3,4\n", []string{`{"text":"a"`, "t:3: the row has only 2 of 4"}},
		{"units and totals", "id,cost,text\n,$,\n1,5,a\n,7,\nTotal,5,\n", []string{
			"t:2: this is a row of units", `{"text":"a"`, "t:4: the row has no text", "t:5: this is a row of totals"}},
		{"no header", "1,Call me\n2,email\n", []string{"t: the table has no header"}},
		{"no text", "id,words\n1,a\n2,b\n",
			[]string{"t:1: the table has no text column (it has: id, words); name one with --text-path"}},
		{"not UTF-8", "id,text\n1,caf\xe9\n2,b\n", []string{"t:2: the text is not valid UTF-8", `{"text":"b"`}},
		{"a workbook", "PK\x03\x04\x00\x00\n\x01\x02", []string{"t: this is not text"}},
		{"only a header", "id,text\n", nil},
		{"empty", "", nil},
	} {
		got := read(t, strings.NewReader(c.text), messages())
		if !cmp.Equal(got, c.want, cmp.Comparer(func(a, b string) bool {
			return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
		})) {
			t.Errorf("%s:\ngot  %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestEveryColumnKeepsItsValue(t *testing.T) {
	got := read(t, strings.NewReader(",Note,note,Price (€),Größe\n0,a,b,\"1,5\",007\n"), table.Options{})
	want := []string{`{"column_1":"0","note":"a","note_2":"b","price":"1,5","größe":"007"}`}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestOpenQuoteIsBounded(t *testing.T) {
	const rows = 5000
	opts := messages()
	opts.MaxBytes = 1000
	got := read(t, strings.NewReader("id,text\n1,\"open\n"+strings.Repeat("2,b\n", rows)), opts)
	if len(got) != 1+rows || !strings.HasPrefix(got[0], "t:2: a cell's quotes") {
		t.Errorf("got %d lines, starting with %q", len(got), got[0])
	}
}

func TestTablesAreToldFromOtherInput(t *testing.T) {
	for text, want := range map[string]bool{
		"id,text\n":                             true,
		"Report\n\nFrom;Message\nAna;hi\n":      true,
		"body,mood\nhi,good\n":                  true,
		"sku,price\nab,1.5\ncd,2\n":             true,
		"text\nHello, world\n":                  true,
		"Hello, world\nBye, now\n":              false,
		"Thanks, message\nsent, fine\n":         false,
		"INFO,started\nWARN,disk full\n":        false,
		"2027-01-14,ERROR,a\n2027-01-15,OK,b\n": false,
		"Dear Ana\nmessage\nBye\n":              false,
		`{"id":1,"text":"a"}`:                   false,
		"[\n\"id\",\"text\"\n]":                 false,
		"torn\",\"id\",\"text\"}\n{\"id\":1}\n": false,
		"```json\n{\"a\":[\n\"id\",\"text\"\n":  false,
	} {
		if got := (table.Options{}).Sniff("stdin", bufio.NewReader(strings.NewReader(text))); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
	if !(table.Options{}).Holds("a.CSV", []byte("[Export]\nx,y\n")) || (table.Options{}).Holds("a.csv", []byte("[{")) {
		t.Error("a file's name decides, unless it holds JSON")
	}
}

// A quiet is a live pipe with nothing more in it yet.
type quiet struct{ t *testing.T }

func (q quiet) Read([]byte) (int, error) {
	q.t.Error("it waited for more input")
	return 0, io.EOF
}

func TestARowDoesNotWaitForTheNext(t *testing.T) {
	in := bufio.NewReader(io.MultiReader(strings.NewReader("body,mood\n\"a\nb\",good\n"), quiet{t: t}))
	_, _ = in.Peek(1) // as a caller does that first looks for other formats
	if !messages().Sniff("stdin", in) {
		t.Fatal("not a table")
	}
	rec, err := table.NewReader(in, "stdin", messages()).Next()
	if err != nil || string(rec.Raw) != `{"text":"a\nb"}` {
		t.Errorf("got %s, %v", rec.Raw, err)
	}
}

func write(t rapid.TB, records ...string) string {
	var out bytes.Buffer
	w := table.NewWriter(&out)
	w.Expect("verdict.event.date")
	for _, record := range records {
		if err := w.Write([]byte(record)); err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func TestWriter(t *testing.T) {
	records := []string{
		`{"text":"=1+1","n":-5,"a.b":"-5 °C","verdict":{"action":true},"tags":["x"]}`,
		`{"text":"42","n":12345678901234567890,"verdict":{"event":{"date":"2027-01-14"},"late":1},"New":{"k":"v"}}`,
	}
	const want = `text,n,a\.b,verdict.action,tags,verdict.event.date,other_fields
'=1+1,-5,'-5 °C,true,"[""x""]",,
42,12345678901234567890,,,,2027-01-14,"{""verdict.late"":1,""New"":{""k"":""v""}}"
`
	got := write(t, records...)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(records, read(t, strings.NewReader(got), messages())); diff != "" {
		t.Error(diff)
	}
}

func TestNestedTextStaysText(t *testing.T) {
	const record = `{"text":"a","route":{"handle":"12e45","why":"true"}}`
	if got := read(t, strings.NewReader(write(t, record)), messages()); len(got) != 1 || got[0] != record {
		t.Errorf("got %s", got)
	}
}

func TestWrittenTextIsNoFormulaAndReadsBack(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"=", "+", "-", "@", "＝", "'", `"`, ",", ";", "\t", " ", "\n", "\r\n", "\r", "a", "한", "1", "true", "[]", "```",
	})
	testenv.Check(t, func(t *rapid.T) {
		var records []string
		for i := range 3 {
			text := strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "text"), "")
			records = append(records, fmt.Sprintf(`{"text":%s,"n":%d}`, jsonl.AppendString(nil, text), i))
		}
		written := write(t, records...)
		rows, err := csv.NewReader(strings.NewReader(written)).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range rows {
			cell := strings.TrimSpace(row[0])
			if strings.IndexAny(cell, "=+-@") == 0 && !json.Valid([]byte(cell)) {
				t.Fatalf("%q is a formula", row[0])
			}
		}
		if diff := cmp.Diff(records, read(t, strings.NewReader(written), messages())); diff != "" {
			t.Fatal(diff)
		}
	})
}

func FuzzReader(f *testing.F) {
	f.Add("Title\nid;text;date\n1;\"a\nb\";3/4/27\n")
	f.Add("text,verdict.a,other_fields\n'=1,[1],\"{\"\"a.b\"\":1}\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		opts := messages()
		opts.OnlyFields = false
		opts.Holds("stdin", []byte(text))
		read(t, strings.NewReader(text), opts)
	})
}
