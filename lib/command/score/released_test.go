package score

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// These tests hold this program to what release 004e83c did.

var released = flag.String("released", "",
	"compare with this judge-score of 004e83c, on more packets; with -update, rewrite the golden results from it")

const comparedAt = "2027-03-13T22:30:00Z" // the eve of a change of clocks in New York

func comparedPolicies() []string {
	return []string{
		`{}`,
		`{"weights":{"recipient_value":40,"relevance":30,"timing":15,"actionability":15,"business_fit":0},"minimums":{"business_fit":0}}`,
		`{"minimums":{"recipient_value":0,"relevance":1,"timing":0,"actionability":4},"thresholds":{"send":72.5,"revise":40}}`,
		`{"caps":[{"max":1,"per":"7d"}]}`,
		`{"caps":[{"max":2,"per":"4w"},{"max":1,"per":"90d","by":["recipient","topic"]}],"quiet_hours":"21:00-08:00"}`,
		`{"caps":[{"max":25,"per":"12h","by":["channel"]},{"max":1,"per":"90m","by":["recipient","channel"]}]}`,
		`{"caps":[{"max":40,"per":"1d","by":[]}],"quiet_hours":"17:00-03:00"}`,
	}
}

// A generator writes random packets and sends, some of them invalid. It keeps off
// what has changed on purpose: evidence from the future, one id on two days, and
// one person in two spellings other than by case.
type generator struct {
	*rand.Rand
	people int
}

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// mostly returns usual, and once in so many times one of the others.
func (g generator) mostly(times int, usual string, others ...string) string {
	if g.IntN(times) == 0 {
		return g.pick(others...)
	}
	return usual
}

func (g generator) recipient() string {
	forms := []string{`"u%d@x.example"`, `" U%d@X.example"`, `%d`, `"%d"`, `"User-%d"`, `"user-%d"`, `"+1202555%04d"`}
	return fmt.Sprintf(g.pick(forms...), g.IntN(g.people))
}

func (g generator) where() string {
	return `"channel":` + g.mostly(12, g.pick(`"email"`, `"SMS"`, `"sms"`), "null") +
		`,"topic":` + g.mostly(12, g.pick(`"import"`, `"export"`), "null")
}

func (g generator) send(i int) string {
	now, _ := time.Parse(time.RFC3339, comparedAt)
	at := now.Add(time.Duration(48-g.IntN(40*24)) * time.Hour).Format(time.RFC3339)
	return fmt.Sprintf(`{"recipient":%s,"id":"s%d",%s,"at":%q}`+"\n", g.recipient(), i, g.where(), at)
}

func (g generator) packet(i int) string {
	cite := func() string {
		return `"evidence_ids":` + g.mostly(150, g.pick(`["a"]`, `["b","a"]`), `[]`, `["b"]`, `["c"]`)
	}
	var context, checks, ratings []string
	for _, key := range strings.Fields("recipient_context product_context delivery_context recipient_benefit business_outcome") {
		context = append(context, fmt.Sprintf(`%q:%s`, key, g.mostly(80, `"known"`, `" "`, "null")))
	}
	for _, id := range strings.Fields("claims_supported recipient_eligible action_still_needed delivery_allowed contact_window_clear") {
		checks = append(checks, fmt.Sprintf(`%q:{"status":%s,%s}`, id, g.mostly(50, `"pass"`, `"fail"`, `"unknown"`), cite()))
	}
	for _, id := range strings.Fields("recipient_value relevance timing actionability business_fit") {
		rating := g.mostly(8, g.pick("3", "4"), "0", "1", "2", "2", "2.0", "null")
		ratings = append(ratings, fmt.Sprintf(`%q:{"rating":%s,%s}`, id, rating, cite()))
	}
	const item = `{"id":%q,"fact":"f","source":"s","observed_at":%s,"scope":"individual","kind":%q}`
	seen := g.mostly(40, g.pick(`"2027-03-13T20:00:00Z"`, `"2019-01-01 09:00:00+0100"`), `"2027-03-13T22:15:00Z"`, `"today"`)
	evidence := fmt.Sprintf(item+","+item,
		"a", seen, g.pick("observed", "reported", "documented"), "b", `"2027-01-01T00:00:00Z"`, "inference")
	zone := g.mostly(12, g.pick(`"America/New_York"`, `"Europe/Prague"`, `"Australia/Sydney"`), "null")
	return fmt.Sprintf(`{"id":%d,"rubric_version":"0.1","message":"m","evaluated_at":%s,%s,"evidence":[%s],`+
		`"assessment":{"checks":{%s},"dimensions":{%s}},"delivery":{"recipient":%s,%s,"timezone":%s}}`+"\n",
		i, g.mostly(20, `"2027-03-13T22:00:00Z"`, "null", `"2030-01-01T00:00:00Z"`), strings.Join(context, ","), evidence,
		strings.Join(checks, ","), strings.Join(ratings, ","), g.mostly(30, g.recipient(), "null"), g.where(), zone)
}

// A runner runs a judge-score, and returns its output whatever its exit code.
type runner func(input string, args ...string) string

// results records some sends, and then scores packets under each policy, with and without reserving.
func results(t *testing.T, run runner, packetsEach int) (lines []string) {
	g := generator{Rand: rand.New(rand.NewPCG(21, 5)), people: packetsEach / 8}
	for i, policy := range comparedPolicies() {
		dir := t.TempDir()
		path := filepath.Join(dir, "policy.json")
		if err := os.WriteFile(path, []byte(policy), 0o600); err != nil {
			t.Fatal(err)
		}
		var sends, packets strings.Builder
		for i := range packetsEach {
			packets.WriteString(g.packet(i))
			if i%4 == 0 {
				sends.WriteString(g.send(i))
			}
		}
		common := []string{"--db", filepath.Join(dir, "state.db"), "--now", comparedAt}
		run(sends.String(), append([]string{"sent"}, common...)...)
		if strings.Contains(policy, "caps") && i%2 == 0 {
			common = append(common, "--reserve")
		}
		lines = append(lines, strings.Split(strings.TrimSpace(run(packets.String(), append(common, "--policy", path)...)), "\n")...)
	}
	return lines
}

func thisProgram(t *testing.T) runner {
	testenv.Isolate(t)
	return func(input string, args ...string) string {
		var out strings.Builder
		program().Execute(t.Context(), shell.Stdio{In: strings.NewReader(input), Out: &out, Err: io.Discard}, args)
		return out.String()
	}
}

func releasedProgram(t *testing.T) runner {
	return func(input string, args ...string) string {
		cmd := exec.Command(*released, args...)
		cmd.Env = testenv.Env(t)
		cmd.Stdin = strings.NewReader(input)
		out, _ := cmd.Output() // some packets are invalid, and any other failure shows in the results
		return string(out)
	}
}

func TestDecisionsAreThoseOfTheRelease(t *testing.T) {
	const packetsEach = 200
	path := testenv.Path("testdata", "packets", "released-results.txt")
	brief := func(run runner) (text []byte) {
		for _, line := range results(t, run, packetsEach) {
			text = fmt.Appendln(text, gjson.Get(line, "[decision,score,next_allowed_at,error]").Raw)
		}
		return text
	}
	if *update && *released != "" {
		if err := os.WriteFile(path, brief(releasedProgram(t)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	sameLines(t, strings.Fields(string(brief(thisProgram(t)))), strings.Fields(string(read(t, path))))
	if *released == "" {
		return
	}
	const many = 20_000
	want := results(t, releasedProgram(t), many)
	got := results(t, thisProgram(t), many)
	counts := map[string]int{}
	for i := range min(len(got), len(want)) {
		counts[gjson.Get(want[i], "[decision,error].0").Str]++
		if gjson.Get(got[i], "error").Exists() && gjson.Get(want[i], "error").Exists() {
			got[i] = want[i] // how a fault is worded may change
		}
	}
	sameLines(t, got, want)
	t.Log(counts)
}

func sameLines(t *testing.T, got, want []string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d results, want %d", len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("result %d:\n got %s\nwant %s", i, got[i], want[i])
		}
	}
}

// testdata/state/fill-ledger.sh says what the release put in this file.
func TestTheReleasesLedgerKeepsCounting(t *testing.T) {
	unpacked, err := gzip.NewReader(bytes.NewReader(read(t, testenv.Path("testdata", "state", "format-1-ledger.db.gz"))))
	if err != nil {
		t.Fatal(err)
	}
	state, err := io.ReadAll(unpacked)
	db := filepath.Join(t.TempDir(), "state.db")
	if err := errors.Join(err, os.WriteFile(db, state, 0o600)); err != nil {
		t.Fatal(err)
	}
	run := func(input string, args ...string) string {
		return execute(t, input, 0, append(args, "--db", db, "--now", "2026-05-13T08:00:00Z")...)
	}
	sameLines(t, strings.Split(run("", "ledger", "export"), "\n"), []string{
		`{"id":"a","recipient":"ana <ana@x.example>","channel":"email","topic":"import","at":"2026-05-07T09:00:00Z","status":"sent"}`,
		`{"id":"a","recipient":"ana@x.example","at":"2026-05-08T09:00:00Z","status":"sent"}`,
		`{"recipient":"+1 (202) 555-0143","at":"2026-05-09T09:00:00Z","status":"sent"}`,
		`{"id":"7","recipient":"7031.0","at":"2026-05-10T09:00:00Z","status":"sent"}`,
		`{"id":"no-show-report","recipient":"tomas@dental.example","channel":"in-app","topic":"scheduled-reports",` +
			`"at":"2026-05-11T08:00:00Z","status":"reserved"}`,
		"",
	})
	for who, free := range map[string]string{
		"ana <ana@x.example>": "2026-05-15T09:00:00Z", "+1 (202) 555-0143": "2026-05-16T09:00:00Z",
		"+12025550143": "2026-05-16T09:00:00Z", "7031": "2026-05-17T09:00:00Z", "tomas@dental.example": "2026-05-18T08:00:00Z",
	} {
		packet := strings.Replace(packetLine(t, "send"), "tomas@dental.example", who, 1)
		result := run(packet, "--policy", testenv.Path("testdata", "policies", "weekly.json"))
		if got := gjson.Get(result, "next_allowed_at").Str; got != free {
			t.Errorf("%s is free at %q, want %s", who, got, free)
		}
	}
	const again = `{"recipient":7031,"id":7,"at":"2026-05-10T09:00:00Z"} {"recipient":"tomas@dental.example","id":"no-show-report"}`
	if got := gjson.Get(run(again, "sent"), "..#.[duplicate,topic]").Raw; got != `[[true],[false,"scheduled-reports"]]` {
		t.Errorf("a known send and a reserved one: %s", got)
	}
	run("", "ledger", "forget", "ana@x.example")
	if bytes.Contains(read(t, db), []byte("ana@x.example")) {
		t.Error("the forgotten address is still in the file")
	}
}
