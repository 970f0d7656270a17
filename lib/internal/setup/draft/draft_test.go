package draft

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

func TestASavedConfigMeansTheSameAndItsExamplesWork(t *testing.T) {
	t.Parallel()
	example, err := os.ReadFile(testenv.Path("testdata", "config.example.json"))
	check(t, err)
	for _, old := range []string{"{}", `{"channels": null, "// note": "a\nb"}`, string(example)} {
		dir := t.TempDir()
		path := filepath.Join(dir, "config.json")
		check(t, os.WriteFile(filepath.Join(dir, "dotfile"), []byte(old), 0o600))
		check(t, os.Symlink("dotfile", path))
		d, err := Open(path)
		check(t, err)
		d.Locked = false
		check(t, Set(d, "me", []string{"지민 \"J\" // <a@b>\n", `C:\ann`}))
		check(t, Set(d, "channels.ntfy.buttons", true))
		_, err = d.Save()
		check(t, err)
		saved, err := config.Load(path)
		check(t, err)
		if !reflect.DeepEqual(saved, d.Config()) {
			t.Errorf("saved %+v\nof %+v", saved, d.Config())
		}

		text, err := os.ReadFile(filepath.Join(dir, "dotfile"))
		check(t, err)
		check(t, os.WriteFile(path, regexp.MustCompile(`(?m)^ +// ("\w+": )`).ReplaceAll(text, []byte("$1")), 0o600))
		full, err := config.Load(path)
		check(t, err)
		if len(full.VIP) == 0 || full.Timezone == "" || full.Channels.QuietHours.IsZero() {
			t.Errorf("an example is missing from\n%s", text)
		}
	}
}

func TestAConfigThatAppearsMeanwhileStays(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "config.json")
	d, err := Open(path)
	check(t, err)
	check(t, os.WriteFile(path, []byte("{ }"), 0o600))
	_, err = d.Save()
	if text, _ := os.ReadFile(path); err == nil || string(text) != "{ }" {
		t.Errorf("got %v and %s", err, text)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
