package manual

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/internal/dev/testenv"
	"github.com/judge/judge/lib/internal/store"
)

var update = flag.Bool("update", false, "write the fixture of the current format, and the README's picture")

// fixture returns the path of a format's files, less their extension. Until the
// current format has a fixture, one is made for this run.
func fixture(t *testing.T, format int) string {
	path := testenv.Path("testdata", "state", fmt.Sprintf("format-%d", format))
	if format < store.Format {
		return path
	}
	if *update {
		makeFixture(t, path)
	}
	if _, err := os.Stat(path + ".db.gz"); err != nil {
		path = filepath.Join(t.TempDir(), "fixture")
		makeFixture(t, path)
	}
	return path
}

// Each released format's file must still hold all that it held when it was made.
func TestFixturesOpenWhole(t *testing.T) {
	for format := 1; format <= store.Format; format++ {
		path := fixture(t, format)
		r := newReader(t)
		r.env = append(r.env, "JUDGE_DB=judge.db", "EXPORT="+path+".jsonl")
		unpack(t, path+".db.gz", filepath.Join(r.dir, "judge.db"))

		exported, _ := r.run("judge-route export")
		got, want := strings.Split(exported, "\n"), strings.Split(string(read(t, path+".jsonl")), "\n")
		for i := range max(len(got), len(want)) {
			if i >= min(len(got), len(want)) || !includes(gjson.Parse(got[i]), gjson.Parse(want[i])) {
				t.Fatalf("format %d: line %d of the export differs:\n%s", format, i+1, exported)
			}
		}

		const now = " --now 2027-01-11T10:00:00Z"
		for _, check := range [][2]string{
			{`judge-route --dry-run --stats "$EXPORT"` + now, fmt.Sprintf(`"repeats":%d`, len(want)-2)}, // all but the corrected one
			{"judge-route pending --source mail" + now, `"item_id":"m-106"`},
			{"judge-classify testdata/demo/inbox.jsonl | judge-route --dry-run --stats" + now, `"notified":0,"registered":0`},
			{"judge-route get kqvrk", `"item_id":"old"`},
			{"judge-route health" + now, `"channel":"exec","count":1`},
			{"judge-route health" + now, `feed.jsonl","last_success":"2027-01-11T09:30:00Z"`},
			{"judge-route health" + now, `absent.jsonl has been failing for 30m`},
			{"judge-route health" + now, `"source":"sms","last_message":"2027-01-11T09:30:00Z"`},
			{"grep m-104 testdata/demo/inbox.jsonl | judge-classify", `"backend":"correction"`},
			{`echo '{"id":"asked","text":"Slides?","context":"[pick=request][p=0.9]"}' | judge-classify --backend claude-cli --max-calls 0`, `"backend":"claude-cli"`},
			{": >empty.jsonl; judge-classify --backend claude-cli --estimate --resume empty.jsonl", fmt.Sprintf(`"records":%d,`, min(format-1, 1))}, // format 1 does not say whose fallback it has
			{`echo '{"channels":{"calendar":"ics","ics":{"dir":"cal"}}}' >c.json; grep s-17 "$EXPORT" | sed s/s-17/again/ | judge-route --all --config c.json` + now, `"why":"known_event"`},
			{"judge-score --policy testdata/policies/weekly.json --now 2026-05-11T08:00:00Z testdata/packets/send.json", `"next_allowed_at":"2026-05-15T09:00:00Z"`},
		} {
			if out, _ := r.run(check[0]); !strings.Contains(out, check[1]) {
				t.Errorf("format %d: %s\nprints no %s:\n%s", format, check[0], check[1], out)
			}
		}
	}
}

// includes reports whether got has all that want has. A later release may add fields.
func includes(got, want gjson.Result) bool {
	if want.Type != gjson.JSON {
		return got.Raw == want.Raw
	}
	all := len(got.Array()) == len(want.Array())
	want.ForEach(func(key, value gjson.Result) bool {
		all = all && includes(got.Get(gjson.Escape(key.String())), value)
		return all
	})
	return all
}

func unpack(t *testing.T, from, to string) {
	z, err := gzip.NewReader(bytes.NewReader(read(t, from)))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(z)
	if err := errors.Join(err, os.WriteFile(to, data, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func makeFixture(t *testing.T, path string) {
	r := newReader(t)
	out, _ := r.run("sh testdata/state/fill.sh")
	t.Log(out)
	exported, runErr := r.run("judge-route export --db judge.db")
	var packed bytes.Buffer
	z := gzip.NewWriter(&packed)
	_, err := z.Write(read(t, filepath.Join(r.dir, "judge.db")))
	if err := errors.Join(runErr, err, z.Close(),
		os.WriteFile(path+".db.gz", packed.Bytes(), 0o644),
		os.WriteFile(path+".jsonl", []byte(exported), 0o644)); err != nil {
		t.Fatal(err)
	}
}
