package disk_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/judge/judge/lib/internal/intake/intaketest"
	"github.com/judge/judge/lib/internal/plumbing/textenc"
)

// useEncoding names the rig's encoding, and returns what saves text in it.
func useEncoding(r *intaketest.Rig, name string) func(string) string {
	var err error
	r.Opts.Encoding, err = textenc.Lookup(name)
	r.Check(err)
	charset, err := htmlindex.Get(name)
	r.Check(err)
	return func(text string) string {
		saved, err := charset.NewEncoder().String(text)
		r.Check(err)
		return saved
	}
}

func TestResumeInNamedEncoding(t *testing.T) {
	for name, word := range map[string]string{
		"windows-1251": "яблоко", "euc-kr": "회의", "gbk": "会议", "big5": "會議", "iso-2022-jp": "会議",
		"shift_jis": "表マ", // their second bytes are "\" and "}"
	} {
		for shape, wrap := range map[string]func(string) string{
			"lines":    func(text string) string { return text + "\r\n" },
			"JSON":     func(text string) string { return intaketest.Records(text) },
			"one line": func(text string) string { return `{"text":"` + text + `"} ` },
		} {
			t.Run(name+" "+shape, func(t *testing.T) {
				r := intaketest.New(t, "log")
				r.Opts.Lines = shape == "lines"
				save := useEncoding(r, name)
				long := strings.Repeat(word, 5000)
				r.Write("log", save(wrap(word)+wrap(long)+wrap(word+"2")))
				first := r.Read(word, long, word+"2")
				r.Commit(first[:2])
				want := len(save(wrap(word) + wrap(long)))
				if !r.Opts.Lines {
					want-- // a record ends at its brace
				}
				if got := r.Feed().Committed.Offset; got != int64(want) {
					t.Errorf("the next run starts at %d, want %d", got, want)
				}
				if again := r.Route(word + "2"); again[0].Message.ItemID != first[2].Message.ItemID {
					t.Error("a message that was read again has another id")
				}

				last := save(wrap(word + "3"))
				half := len(last) - 6
				r.Append("log", last[:half])
				r.Route()
				r.Append("log", last[half:])
				r.Rename("log", "log.1")
				r.Write("log", save(wrap(word+"4")))
				r.Route(word+"3", word+"4")
				r.Route()
			})
		}
	}
}

func TestNamedUTF16Log(t *testing.T) {
	r := intaketest.New(t, "log")
	save := useEncoding(r, "utf-16le")
	r.Write("log", save(intaketest.Records("회의")))
	r.Route("회의")
	r.Append("log", save(intaketest.Records("회의")))
	r.Route("회의")
	r.Route()
}

func TestBareCRLineEnds(t *testing.T) {
	for _, resume := range []bool{true, false} {
		for _, text := range []string{"a\nb\n", intaketest.Mbox("a", "b")} {
			r := intaketest.New(t, "old")
			r.Opts.Resume = resume
			r.Opts.Lines = text == "a\nb\n"
			r.Write("old", strings.ReplaceAll(text, "\n", "\r"))
			r.Read("a", "b")
		}
	}
}

func TestBytesThatAreNotText(t *testing.T) {
	for _, resume := range []bool{true, false} {
		r := intaketest.New(t, "log")
		r.Opts.Resume = resume
		r.Opts.Lines = true
		r.Write("log", "one\n\xef\xf0\xe8\xe2\xe5\xf2\ntwo\n")
		r.Read("one", "!log:2: the text is not valid UTF-8; save it as UTF-8, or name its encoding, as in --encoding", "two")

		r = intaketest.New(t, "log")
		r.Opts.Resume = resume
		useEncoding(r, "euc-kr")
		r.Write("log", "{\"text\":\"\xc8 \"}\n"+intaketest.Records("a"))
		r.Read("!not valid euc-kr", "a")
	}
}

func TestNamedEncodingYields(t *testing.T) {
	r := intaketest.New(t, "marked", "mail.eml")
	useEncoding(r, "windows-1251")
	r.Write("marked", "\uFEFF"+intaketest.Records("é"))
	r.Write("mail.eml", intaketest.Mail("회의"))
	r.Route("é", "회의")
	r.Append("marked", intaketest.Records("ü"))
	r.Route("ü")
	r.Opts.Resume = false
	r.Read("é", "ü", "회의")
}
