package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/judge/judge/lib/internal/dev/testenv"
)

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoadTakesWhatPeopleWrite(t *testing.T) {
	testenv.Isolate(t)
	dir := t.TempDir()
	c, err := Load(write(t, dir, "c.json", "\uFEFF"+`{ // mine
		"$schema": "x", "db_path": "~/j.db", "me": "Sam", "review_lapse": "2d", "timezone": null,
		"channels": {"burst": "0", "telegram": {"token_file": "token", "chat_id": -1001234567890123},
			"ics": {"dir": "cal"}, "exec": {"command": ["./tell", "a/b"]},},
	}`+"\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for _, tt := range [][2]string{
		{string(c.DBPath), filepath.Join(os.Getenv("HOME"), "j.db")},
		{string(c.Channels.ICS.Dir), filepath.Join(dir, "cal")},
		{strings.Join(c.Channels.Exec.Command, " "), filepath.Join(dir, "tell") + " a/b"},
		{c.Me[0], "Sam"}, {time.Duration(c.ReviewLapse).String(), "48h0m0s"},
		{c.Channels.Telegram.ChatID, "-1001234567890123"}, {string(c.Channels.Telegram.Token.File), filepath.Join(dir, "token")},
	} {
		if tt[0] != tt[1] {
			t.Errorf("got %q, want %q", tt[0], tt[1])
		}
	}
	if c.Channels.Burst == nil || *c.Channels.Burst != 0 {
		t.Errorf("a burst of 0 was read as %v", c.Channels.Burst)
	}
}

func TestFaultsAreNamedAndSecretsAreNot(t *testing.T) {
	for text, wants := range map[string][]string{
		`{"timzone":"x","channels":{"burst":1.5,"ntfy":{"token":"s3cret","token_env":"T"},"exec":{"command":"ls -l"}},"me":[{}]}`: {
			`timzone: unknown key; did you mean "timezone"`, "channels.burst: must be a whole", "channels.ntfy.token_env", "no shell", "me[0]: must be a string",
		},
		"{\n\"api_key\": s3cret}":                  {"line 2"},
		`["s3cret"]`:                               {"must be an object"},
		strings.Repeat("[", 1e6):                   {"nested"},
		`{/*"*/ "me":` + strings.Repeat("[", 1e6):  {"nested"},
		`{"me":` + strings.Repeat("[/*]*/", 1e3):   {"nested"},
		`{"me":` + strings.Repeat("[//]\n", 1e3):   {"nested"},
		`{"me":"a","me":"s3cret","jobs":"s3cret"}`: {`me: "me" is already given`, "jobs: must be a number"},
		"":                         {"is empty; restore it"},
		"\uFEFF\r\n":               {"is empty; restore it"},
		"{\"me\":\"s3cret \xe9\"}": {"not UTF-8"},
	} {
		_, err := Load(write(t, t.TempDir(), "c.json", text))
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("want %q and no secret in: %v", want, err)
			}
		}
	}
}

func TestPrecedence(t *testing.T) {
	testenv.Isolate(t)
	dir := t.TempDir()
	expect := func(configFlag, dbFlag, want string) {
		t.Helper()
		c, err := Load(configFlag)
		if got, _ := c.StatePath(dbFlag); err != nil || filepath.Base(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	file := func(name string) string { return write(t, dir, name, `{"db_path":"`+name+`.db"}`) }
	expect("", "", "judge.db")
	t.Setenv("MCP_JUDGE_CONFIG", file("old"))
	expect("", "", "old.db")
	t.Setenv("JUDGE_CONFIG", file("env"))
	expect("", "", "env.db")
	expect(file("flag"), "", "flag.db")
	t.Setenv("JUDGE_DB", "variable.db")
	expect("", "", "variable.db")
	expect("", "given.db", "given.db")
	if _, err := Load(filepath.Join(dir, "absent")); err == nil {
		t.Error("a config that is named must exist")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"me":["a"],/*c*/"channels":{"burst":1,"quiet_hours":"22:00-07:00","exec":{"command":["a"]}},"rules":[{"text":"x"}],}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if doc, err := standardize(text); err == nil {
			if err := Decode(doc, "c.json", new(Config)); err != nil && !strings.HasPrefix(err.Error(), "c.json: ") {
				t.Errorf("the error does not name the file: %v", err)
			}
		}
	})
}
