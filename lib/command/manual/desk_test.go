package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/judge/judge/lib/internal/dev/terminal"
	"github.com/judge/judge/lib/internal/dev/testenv"
)

// Rules decide all but the doubtful one, which has its verdict already.
const (
	deskConfig = `{"rules": [{"subject": "^Receipt", "category": "info"}, {"from": ".", "category": "request"}]}`
	deskInbox  = `{"id":"hostile","from":"$(touch ran) <x@spam.example>","subject":"'; touch ran; \u001b[2J\nzzzzz pending","text":"Pay\u001b]0;title\u0007 now."}
{"id":"parking","from":"ben@other.example","subject":"Parking","text":"Please move your car before the builders come."}
{"id":"quote","from":"김지민 (영업지원팀) <jimin@client.example>","subject":"3분기 견적서 검토 요청드립니다 (수정본 첨부)","text":"안녕하세요.\n\n첨부한 견적서를 검토하시고 의견을 회신해 주시겠어요? 단가는 지난 회의에서 말씀드린 대로 조정했고 납기는 그대로입니다."}
{"id":"slides","from":"\"Ana Lee\" <ana@client.example>","subject":"Slides","text":"Hello.\n\nCould you send me the slides?\nThe board meets soon."}
{"id":"receipt","from":"shop@store.example","subject":"Receipt","text":"Thank you for your order."}
`
	deskDoubtful = `{"id":"lunch","from":"cy@studio.example","subject":"Lunch","text":"Maybe the new place.",` +
		`"verdict":{"category":"info","action":false,"unsure":true,"p_action":0.3,"backend":"local"}}`
)

// startDesk runs the recipe, as the page prints it, on a small inbox.
func startDesk(t *testing.T, config string) (reader, *terminal.Terminal) {
	testenv.Need(t, "fzf")
	scripts := blocks(string(read(t, testenv.Path("docs", "how-to", "recipes.md"))), "sh")
	recipe := slices.IndexFunc(scripts, func(script string) bool { return strings.Contains(script, "fzf") })
	if recipe < 0 {
		t.Fatal("recipes.md has no script with fzf")
	}
	r := newReader(t)
	r.env = append(r.env, "JUDGE_CONFIG="+filepath.Join(r.dir, "config.json"))
	files := map[string]string{"judge-desk": scripts[recipe], "config.json": config, "inbox": deskInbox, "doubtful": deskDoubtful}
	for name, text := range files {
		r.write(t, name, text)
	}
	if out, err := r.run("judge-classify inbox | cat - doubtful | judge-route"); err != nil {
		t.Fatal(out)
	}
	return r, terminal.Start(t, r.dir, r.env, "sh", "judge-desk")
}

var deskRow = regexp.MustCompile(`(?m)^.{2}[a-s][0-9a-z]{4} (pending|doubtful|dismissed) .*$`)

func TestDeskRecipe(t *testing.T) {
	t.Parallel()
	r, term := startDesk(t, deskConfig)
	// waitForRows takes a pattern for each row, and a text that the preview shows.
	waitForRows := func(preview string, rows ...string) string {
		t.Helper()
		matches := func(row, pattern string) bool { return regexp.MustCompile(pattern).MatchString(row) }
		return term.WaitUntil(strings.Join(rows, ", "), func(screen string) bool {
			return slices.EqualFunc(deskRow.FindAllString(screen, -1), rows, matches) && strings.Contains(screen, preview)
		})
	}
	screen := waitForRows("The board meets soon.",
		"pending +request .* Ana Lee +Slides", "김지민", "Parking", "touch", `doubtful +info\?`, "dismissed +info .*Receipt")
	t.Log("\n" + screen)
	if !strings.Contains(screen, "A rule in your config judged it request") {
		t.Errorf("no explanation in\n%s", screen)
	}
	var columns []int
	for i, subject := range []string{"Slides", "3분기", "Parking", "'; touch", "Lunch", "Receipt"} {
		before, _, _ := strings.Cut(deskRow.FindAllString(screen, -1)[i], subject)
		columns = append(columns, ansi.StringWidth(before))
	}
	if len(slices.Compact(columns)) != 1 {
		t.Errorf("the subjects are not aligned:\n%s", screen)
	}

	term.Press("C-d")
	screen = waitForRows("그대로입니다.", "김지민", "Parking", "touch", "Lunch", "Receipt") // wrapped, and so whole
	t.Log("\n" + screen)
	term.Press("C-s")
	waitForRows("builders come.", "Parking", "touch", "Lunch", "Receipt")
	term.Press("C-x")
	waitForRows("x@spam.example", "touch", "Lunch", "Receipt")
	term.Press("C-w")
	waitForRows("the new place", "Lunch", "Receipt")
	term.Type("Receipt")
	waitForRows("your order", "dismissed")
	term.Press("C-w")
	waitForRows("Your correction", "pending +request .*Receipt")
	term.Press("Escape")
	term.Wait()

	for id, want := range map[string]string{
		"slides":  `"resolved_by":"user"`,
		"quote":   `"snoozed_until"`,
		"parking": `"resolved_by":"mute"`,
		"hostile": `"resolved_by":"correction"`,
		"lunch":   `"status":"review"`,
	} {
		if got, _ := r.run("judge-route get " + id); !strings.Contains(got, want) {
			t.Errorf("%s has no %s: %s", id, want, got)
		}
	}
	if _, err := os.Stat(filepath.Join(r.dir, "ran")); err == nil {
		t.Error("a message's text ran as a command")
	}
}

func TestDeskRecipeInKorean(t *testing.T) {
	t.Parallel()
	_, term := startDesk(t, strings.Replace(deskConfig, "{", `{"preset": "schedule-ko", `, 1))
	term.WaitFor("Receipt")
	term.Type("견적서")
	screen := term.WaitFor("그대로입니다.")
	t.Log("\n" + screen)
	if rows := deskRow.FindAllString(screen, -1); len(rows) != 1 || !strings.Contains(screen, "설정한 규칙의 판단") {
		t.Errorf("want one row, and its explanation in Korean:\n%s", screen)
	}
}
