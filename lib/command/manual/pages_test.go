package manual

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// eachPage runs test on the README and each page of docs.
func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	top, _ := filepath.Glob(testenv.Path("docs", "*.md"))
	sorted, _ := filepath.Glob(testenv.Path("docs", "*", "*.md"))
	for _, path := range slices.Concat(top, sorted, []string{testenv.Path("README.md")}) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			test(t, path, strings.ReplaceAll(string(read(t, path)), "\r\n", "\n"))
		})
	}
}

func blocks(text, language string) (all []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		all = append(all, match[1])
	}
	return all
}

// The console blocks of a page run in order, in one directory and on one state file.
func TestSessionsPrintWhatIsShown(t *testing.T) {
	eachPage(t, func(t *testing.T, _, text string) {
		r := newReader(t)
		for _, block := range blocks(text, "console") {
			for _, step := range strings.Split("\n"+strings.TrimSuffix(block, "\n"), "\n$ ")[1:] {
				command, want, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
				if strings.Contains(command, "jq ") {
					testenv.Need(t, "jq")
				}
				got, _ := r.run(strings.Replace(command, "make demo", "sh testdata/demo/demo.sh", 1))
				if !shows(want, got) {
					t.Errorf("$ %s\n--- prints\n%s--- the page shows\n%s", command, got, want)
				}
			}
		}
	})
}

// shows reports whether got is want, where a line of "…" is any lines.
func shows(want, got string) bool {
	pattern := regexp.QuoteMeta(strings.TrimSpace(want) + "\n")
	pattern = regexp.MustCompile(`(?m)^…\n`).ReplaceAllLiteralString(pattern, `(.*\n)*`)
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString(strings.TrimSpace(got) + "\n")
}

// A command that cannot run here is given --help, which still checks its flags.
func TestEveryFlagShownExists(t *testing.T) {
	call := regexp.MustCompile(`\bjudge-(classify|route|score|grok|mcp)( +('[^'\n]*'|[^\s|;&<>#'"` + "`" + `()\\]+))*`)
	flag := regexp.MustCompile(` --[a-z-]+`)
	eachPage(t, func(t *testing.T, _, text string) {
		r := newReader(t)
		shown := slices.Concat(blocks(text, "sh"), blocks(text, "ini"), regexp.MustCompile("`judge-[^`\n]+`").FindAllString(text, -1))
		for _, command := range call.FindAllString(strings.Join(shown, "\n"), -1) {
			flags := flag.FindAllString(command, -1)
			if words := strings.Fields(command); len(flags) > 0 {
				if !regexp.MustCompile(`^[a-z]+$`).MatchString(words[1]) {
					words[1] = "" // not a subcommand
				}
				if out, err := r.run(words[0] + " " + words[1] + strings.Join(flags, "=1") + "=1 --help"); err != nil {
					t.Errorf("%s: %s", command, out)
				}
			}
		}
	})
}

func TestEveryConfigShownLoads(t *testing.T) {
	var keys []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[config.Config]()) {
		keys = append(keys, field.Tag.Get("json"))
	}
	firstKey := regexp.MustCompile(`\A\{\s*"(\w+)"`)
	eachPage(t, func(t *testing.T, _, text string) {
		for _, block := range blocks(text, "json") {
			if match := firstKey.FindStringSubmatch(block); match != nil && slices.Contains(keys, match[1]) {
				path := filepath.Join(t.TempDir(), "config.json")
				if err := os.WriteFile(path, []byte(block), 0o600); err != nil {
					t.Fatal(err)
				}
				if _, err := config.Load(path); err != nil {
					t.Errorf("%s%v", block, err)
				}
			}
		}
	})
	if out, err := newReader(t).run("judge-classify --config testdata/config.example.json testdata/demo/inbox.jsonl | judge-route --config testdata/config.example.json"); err != nil {
		t.Errorf("the example config: %s", out)
	}
}

// Neither cron nor systemd reads a shell profile.
func TestEveryPathShownHasWhereTheREADMEInstalls(t *testing.T) {
	prefix := regexp.MustCompile(`make install PREFIX=~(\S+)`).FindSubmatch(read(t, testenv.Path("README.md")))
	if prefix == nil {
		t.Fatal("the README does not install under the home directory")
	}
	bin := string(prefix[1]) + "/bin:"
	setting := regexp.MustCompile(`\bPATH=\S+`)
	eachPage(t, func(t *testing.T, _, text string) {
		jobs := slices.Concat(blocks(text, "crontab"), blocks(text, "ini"))
		for _, path := range setting.FindAllString(strings.Join(jobs, "\n"), -1) {
			if !strings.Contains(path, bin) {
				t.Errorf("%s lacks %s", path, bin)
			}
		}
	})
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading, notInSlug := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\pL\pN _-]`)
	readme := string(read(t, testenv.Path("README.md")))
	eachPage(t, func(t *testing.T, path, text string) {
		name, _ := filepath.Rel(testenv.Path(), path)
		if name != "README.md" && !strings.Contains(readme, "("+filepath.ToSlash(name)+")") {
			t.Error("the README does not list this page")
		}
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: no such file", match[0])
			} else if match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(string(read(t, target)), -1), func(h []string) bool {
				return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
			}) {
				t.Errorf("%s: no such heading", match[0])
			}
		}
	})
}

func TestTheArchitectureHasAPlaceForEveryPackage(t *testing.T) {
	page := string(read(t, testenv.Path("docs", "architecture.md")))
	packages := map[string]bool{}
	err := filepath.WalkDir(testenv.Path("lib"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".go" && !strings.Contains(path, "testdata") {
			packages[filepath.Dir(path)] = true
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for dir := range packages {
		if !strings.Contains(page, "`"+filepath.Base(dir)+"`") {
			t.Errorf("docs/architecture.md does not name %s", dir)
		}
	}
}
