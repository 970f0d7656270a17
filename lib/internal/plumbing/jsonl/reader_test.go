package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/triage"
)

// readAll returns each record, and "line!cause" for each bad one.
func readAll(r io.Reader, opts Options) (got []string) {
	reader := NewReader(r, "in", opts)
	for {
		rec, err := reader.Next()
		switch bad, ok := errors.AsType[*triage.InputError](err); {
		case ok:
			got = append(got, fmt.Sprintf("%d!%v", bad.Line, bad.Err))
		case errors.Is(err, io.EOF):
			return got
		case err != nil:
			return append(got, "!"+err.Error())
		default:
			got = append(got, string(rec.Raw))
		}
	}
}

func TestReader(t *testing.T) {
	const a, b = `{"a":1}`, `{"b":2}`
	cp949, _ := korean.EUCKR.NewEncoder().String(`{"t":"내일 봐요"}`)
	tests := []struct {
		name, input string
		opts        Options
		want        []string // prefixes
	}{
		{name: "empty", input: " \n"},
		{name: "joined files", input: bom + a + "\r\n" + bom + b + "\x1a", want: []string{a, b}},
		{name: "commas without brackets", input: a + ",\n" + b + ",", want: []string{a, b}},
		{name: "pages of arrays", input: "[" + a + "]\n[[" + b + "],[]]", want: []string{a, b}},
		{name: "code fences", input: "```json\r\n" + a + "\r\n```\n\n````\n[" + b + "]\n````", want: []string{a, b}},
		{name: "fence on one line", input: "```JSON " + a + "```", want: []string{a}},
		{name: "fence around text", input: "```sh\nls\n```", want: []string{"2!this is not JSON"}},
		{name: "torn in a string", input: "{\"a\":\"x\n" + b, want: []string{"1!the record stops", b}},
		{name: "torn after a colon", input: a + "\n{\"a\":\n" + b, want: []string{a, "2!the record stops", b}},
		{name: "torn after the brace", input: "{\n" + b, want: []string{"1!the record stops", b}},
		{name: "torn pretty record", input: "{\n  \"a\": [\n{\n  \"b\": 2\n}", want: []string{"1!the record stops", b}},
		{name: "broken pretty record", input: "{\n  \"a\": [\n    {\"x\": 1}\n    {\"y\": \"\n  ]\n}\n" + b, want: []string{"1!", b}},
		{name: "no indent", input: "{\n\"a\": [\n{\n\"x\": 1\n}\n]\n}\n" + b, want: []string{`{"a":[{"x":1}]}`, b}},
		{name: "cut short", input: a + "\n{\"b\":", want: []string{a, "2!the input ends"}},
		{name: "only open brackets", input: strings.Repeat("[", 5_000_000), want: []string{"1!the record is nested over"}},
		{name: "array cut short", input: "[" + a + ",", want: []string{a, "1!the input ends"}},
		{name: "scalars in an array", input: "[" + a + `,42,"x,]",` + b + "]", want: []string{a, "1!not a JSON object", "1!not a JSON object", b}},
		{name: "log line", input: a + "\n[INFO] started, ok\n" + b, want: []string{a, "2!not a JSON object", b}},
		{name: "bad first line", input: "oops\n" + a, want: []string{"1!", a}},
		{name: "single quotes", input: "{'a':1}\n" + b, want: []string{"1!not valid JSON at column 2", b}},
		{name: "escapes", input: `{"t":"\ud55c\u003c\/\ud83d\ude00\u0022\n\\u0041"}`, want: []string{`{"t":"한</😀\u0022\n\\u0041"}`}},
		{name: "big number", input: `{ "n" : 12345678901234567890.10 }`, want: []string{`{"n":12345678901234567890.10}`}},
		{name: "windows-1252", input: "{\"t\":\"caf\xe9 \x93x\x94\"}", want: []string{"1!the text is not valid UTF-8"}},
		{name: "cp949", input: cp949 + "\n" + b, want: []string{"1!the text is not valid UTF-8", b}},
		{name: "one bad byte", input: "{\"t\":\"é\xff\"}", want: []string{"1!the text is not valid UTF-8"}},
		{name: "Shift JIS hides a quote", input: "{\"t\":\"\x97\x5c\"}\n" + b, want: []string{"1!the text is not valid UTF-8", b}},
		{name: "torn in a character", input: "{\"t\":\"\xed\x95\n" + b, want: []string{"1!the record stops", b}},
		{name: "unmarked UTF-16", input: "{\x00\"\x00a\x00\"\x00:\x001\x00}\x00", want: []string{"1!the text is not valid"}},
		{name: "too long", input: `{"t":"` + strings.Repeat("x", 300_000) + "\"}\n" + b, opts: Options{MaxBytes: 100}, want: []string{"1!the record is over", b}},
		{name: "just deep enough", input: nested(MaxDepth), want: []string{nested(MaxDepth)}},
		{name: "too deep", input: nested(MaxDepth+1) + "\n" + b, want: []string{"1!the record is nested", b}},
		{name: "path", input: `{"x":["m"],"y":{"m":[1]},"m":[` + a + "," + b + `],"z":1}`, opts: Options{RecordsPath: "m"}, want: []string{a, b}},
		{name: "path through arrays", input: `{"c":[{"m":[` + a + `]},{"m":[` + b + `]}]}`, opts: Options{RecordsPath: "c.#.m"}, want: []string{a, b}},
		{name: "path past the limit", input: `{"m":[` + a + "," + b + `]}`, opts: Options{RecordsPath: "m", MaxBytes: 10}, want: []string{a, b}},
		{name: "query", input: `{"m":[` + a + "," + b + `]}`, opts: Options{RecordsPath: "m.#(b==2)#"}, want: []string{b}},
		{name: "wrong path", input: `{"name":"x","m":[]}`, opts: Options{RecordsPath: "n"}, want: []string{`0!no array at --records-path "n"; the document's keys are: name, m`}},
	}
	for _, tt := range tests {
		for _, r := range []io.Reader{strings.NewReader(tt.input), iotest.OneByteReader(strings.NewReader(tt.input))} {
			if got := readAll(r, tt.opts); !slices.EqualFunc(got, tt.want, strings.HasPrefix) {
				t.Errorf("%s:\n got %.200q\nwant %.200q", tt.name, got, tt.want)
			}
		}
	}
}

func nested(depth int) string {
	return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
}

func TestAnotherFormatIsReportedOnce(t *testing.T) {
	const want = "give JSON Lines or a JSON array"
	for _, input := range []string{
		"id,text\n1,hello\n2,bye\n", "<?xml?>\n<a/>\n", "Call me, please.\nThanks.\n", "\x1f\x8b\x08\x00\n{\x00", "PK\x03\x04\n\n",
	} {
		got := slices.DeleteFunc(readAll(strings.NewReader(input), Options{}), func(s string) bool { return strings.HasSuffix(s, ErrSameAgain.Error()) })
		if len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%q: got %q, want one message naming %s", input, got, want)
		}
	}
}

func TestARecordDoesNotWaitForMoreInput(t *testing.T) {
	reader := NewReader(io.MultiReader(strings.NewReader(`{"a":1}`), iotest.ErrReader(errors.New("would block"))), "in", Options{})
	if rec, err := reader.Next(); string(rec.Raw) != `{"a":1}` || reader.err != nil {
		t.Errorf("got %s, %v; read past the record: %v", rec.Raw, err, reader.err)
	}
}

func TestAnOversizeRecordIsNotKept(t *testing.T) {
	reader := NewReader(strings.NewReader(`{"t":"`+strings.Repeat("x", 8<<20)+`"}`), "in", Options{MaxBytes: 1 << 20})
	if _, err := reader.Next(); err == nil || cap(reader.buf) > 2<<20 {
		t.Errorf("error %v, with a buffer of %d bytes", err, cap(reader.buf))
	}
}

type sample struct {
	Text  string   `json:"text"`
	N     uint64   `json:"n"`
	Inner []sample `json:"inner"`
}

func samples(depth int) *rapid.Generator[[]sample] {
	text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("\"\\{}[],:\n <한😀"))))
	return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) sample {
		s := sample{Text: text.Draw(t, "text"), N: rapid.Uint64().Draw(t, "n")}
		if depth > 0 {
			s.Inner = samples(depth-1).Draw(t, "inner")
		}
		return s
	}), 1, 4)
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		want := samples(2).Draw(t, "records")
		var saved bytes.Buffer
		enc := json.NewEncoder(&saved)
		enc.SetIndent("", rapid.SampledFrom([]string{"", "  ", "\t"}).Draw(t, "indent"))
		if rapid.Bool().Draw(t, "array") {
			_ = enc.Encode(want)
		} else {
			for _, s := range want {
				_ = enc.Encode(s)
			}
		}
		text := strings.ReplaceAll(strings.TrimSpace(saved.String()), "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\n\n", "\r"}).Draw(t, "newline"))
		switch rapid.IntRange(0, 3).Draw(t, "encoding") {
		case 1:
			text = bom + text
		case 2:
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		case 3:
			text, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		}
		var got []sample
		lines := readAll(iotest.HalfReader(strings.NewReader(text)), Options{})
		if err := json.Unmarshal([]byte("["+strings.Join(lines, ",")+"]"), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("read %q: %v", lines, err)
		}
	})
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		var lines []string
		for _, s := range samples(1).Draw(t, "records") {
			line, _ := Marshal(s)
			lines = append(lines, string(Compact(line)))
		}
		torn := rapid.IntRange(0, len(lines)-1).Draw(t, "line")
		lines[torn] = lines[torn][:rapid.IntRange(1, len(lines[torn])-1).Draw(t, "cut")]
		got := readAll(strings.NewReader(strings.Join(lines, "\n")+"\n"), Options{})
		lines[torn] = fmt.Sprint(torn+1, "!")
		if !slices.EqualFunc(got, lines, strings.HasPrefix) {
			t.Fatalf("got %q, want %q", got, lines)
		}
	})
}

func TestAppendStringAgreesWithEncodingJSON(t *testing.T) {
	testenv.Check(t, func(t *rapid.T) {
		s := string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")) + rapid.String().Draw(t, "text")
		var got string
		if quoted := AppendString(nil, s); json.Unmarshal(quoted, &got) != nil || got != string([]rune(s)) {
			t.Fatalf("%q became %s", s, quoted)
		}
	})
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{`{"a":"\ud83d\ude00"}` + "\n{\"b\":[1,{}]}", "[{},\n{\"m\":[{}]}]", "a,b\n1,2", "\xff\xfe{\x00}\x00"} {
		f.Add([]byte(seed), "")
		f.Add([]byte(seed), "#.m")
	}
	f.Fuzz(func(t *testing.T, input []byte, path string) {
		if strings.Contains(path, "@") {
			t.Skip("gjson's modifiers can take any time, at the user's own request")
		}
		reader := NewReader(bytes.NewReader(input), "in", Options{RecordsPath: path, MaxBytes: 256})
		for range 20*len(input) + 3 {
			rec, err := reader.Next()
			if _, bad := errors.AsType[*triage.InputError](err); bad {
				continue
			} else if err != nil {
				return
			}
			var want map[string]json.RawMessage
			if json.Unmarshal(rec.Raw, &want) != nil || !utf8.Valid(rec.Raw) || !bytes.Equal(rec.Raw, Compact(rec.Raw)) {
				t.Fatalf("not a valid, compact object: %q", rec.Raw)
			}
			rebuilt := []byte("{")
			for key, value := range Fields(string(rec.Raw)) {
				rebuilt = append(append(append(AppendString(rebuilt, key), ':'), value...), ',')
			}
			var got map[string]json.RawMessage
			if err := json.Unmarshal(append(bytes.TrimSuffix(rebuilt, []byte(",")), '}'), &got); err != nil || len(got) != len(want) {
				t.Fatalf("Fields read %q as %q", rec.Raw, rebuilt)
			}
		}
		t.Fatal("the reader does not end")
	})
}
