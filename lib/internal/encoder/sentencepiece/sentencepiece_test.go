package sentencepiece_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/encoder/encodertest"
	"github.com/judge/judge/lib/internal/encoder/installed"
	"github.com/judge/judge/lib/internal/encoder/sentencepiece"
)

func parse(t testing.TB, model []byte) *sentencepiece.Tokenizer {
	t.Helper()
	tokenizer, err := sentencepiece.Parse(model)
	if err != nil {
		t.Fatal(err)
	}
	return tokenizer
}

func TestEncodeTakesTheLikeliestPieces(t *testing.T) {
	const space, the, a, ing = 3, 4, 5, 6
	letter := func(c rune) int32 { return 9 + c - '!' }
	tokenizer := parse(t, encodertest.Vocabulary())
	for text, want := range map[string][]int32{
		"":            nil,
		"   ":         nil,
		"  the   a ":  {the, a},
		"theing":      {the, ing},
		"th":          {space, letter('t'), letter('h')},
		"<s>":         {space, letter('<'), letter('s'), letter('>')},
		"a한글a":        {a, sentencepiece.Unknown, letter('a')},
		"a\xff\xc3 a": {a, sentencepiece.Unknown, a},
	} {
		if got := tokenizer.Encode(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestParseRefusesOtherFiles(t *testing.T) {
	model := encodertest.Vocabulary()
	for _, file := range [][]byte{nil, []byte("<html>"), model[:len(model)-1]} {
		if _, err := sentencepiece.Parse(file); err == nil {
			t.Errorf("%.20q was accepted", file)
		}
	}
}

func FuzzEncode(f *testing.F) {
	tokenizer := parse(f, encodertest.Vocabulary())
	f.Add("the \xff\xe2\x96 ▁a\x00")
	f.Fuzz(func(t *testing.T, text string) {
		if ids := tokenizer.Encode(text); len(ids) > len(text)+1 {
			t.Errorf("%d ids for %d bytes", len(ids), len(text))
		}
	})
}

// oddTexts are what the data sets may lack.
var oddTexts = []string{
	"\xff\xfe broken \xc3", "\xe2\x96", "a\x00b\x01\x7f", "zero\u200bwidth\u200d\ufeff", "\u00a0\u3000 \t\r\n",
	"ﬁ ㈱ ｶﾞ ① Ａ", "e\u0301 \u1112\u1161\u11ab", "▁▁a▁ ▁", "👩‍👩‍👧 𠮷𠮷", "\ufffd\ufffd", "<s> </s> <unk>",
}

func TestIDsAreThoseOfGooglesLibrary(t *testing.T) {
	path := filepath.Join(encodertest.Published(t), installed.Published().Vocabulary.Name)
	model, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	texts := slices.Concat(oddTexts, textsIn(t, testenv.Path("testdata", "training")))
	if data := os.Getenv("JUDGE_TEST_DATA"); data != "" {
		texts = append(texts, textsIn(t, data)...)
	}
	tokenizer := parse(t, model)
	wrong := 0
	for i, want := range askGoogle(t, path, texts) {
		if got := tokenizer.Encode(texts[i]); !slices.Equal(got, want) {
			wrong++
			t.Errorf("%.200q:\n got %v\nwant %v", texts[i], got, want)
		}
		if wrong > 3 {
			t.FailNow()
		}
	}
	t.Logf("%d texts", len(texts))
}

// textsIn returns the texts in a directory's JSON Lines files: all under make soak, and
// otherwise a sample.
func textsIn(t *testing.T, dir string) (texts []string) {
	every := testenv.Size(20, 1)
	seen := 0
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".jsonl") {
			return err
		}
		data, err := os.ReadFile(path)
		for line := range bytes.Lines(data) {
			seen++
			if seen%every != 0 {
				continue
			}
			for _, field := range gjson.GetManyBytes(line, "from", "subject", "text", "raw") {
				if field.Str != "" {
					texts = append(texts, field.Str)
				}
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func askGoogle(t *testing.T, model string, texts []string) (ids [][]int32) {
	const script = `
import base64, json, sys, sentencepiece
model = sentencepiece.SentencePieceProcessor(model_file=sys.argv[1])
json.dump([model.encode(base64.b64decode(text)) for text in json.load(sys.stdin)], sys.stdout)
`
	python := os.Getenv("JUDGE_TEST_PYTHON")
	if python == "" {
		testenv.Missing(t, "needs a Python with sentencepiece in JUDGE_TEST_PYTHON; .ci/run installs it")
	}
	var raw [][]byte // in base64, so that broken UTF-8 arrives as it is
	for _, text := range texts {
		raw = append(raw, []byte(text))
	}
	input, _ := json.Marshal(raw)
	cmd := exec.Command(python, "-c", script, model)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil || json.Unmarshal(out, &ids) != nil || len(ids) != len(texts) {
		t.Fatalf("%d answers for %d texts: %v", len(ids), len(texts), err)
	}
	return ids
}
