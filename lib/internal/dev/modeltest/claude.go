package modeltest

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/tidwall/gjson"
)

// Claude is the program `claude -p`. It fails unless all that could act on the
// input is turned off.
func Claude() {
	flags := flag.NewFlagSet("claude", flag.ExitOnError)
	on := map[string]*bool{}
	required := []string{"p", "safe-mode", "strict-mcp-config", "disable-slash-commands", "no-session-persistence"}
	for _, name := range required {
		on[name] = flags.Bool(name, false, "")
	}
	format := flags.String("output-format", "text", "")
	schema := flags.String("json-schema", "", "")
	tools := flags.String("tools", "default", "")
	prompt := flags.String("system-prompt-file", "", "")
	flags.String("model", "", "")
	flags.String("disallowedTools", "", "")
	must(flags.Parse(os.Args[2:]))

	files, _ := os.ReadDir(".")
	safeEnv := os.Getenv("CLAUDE_CODE_DISABLE_ATTACHMENTS") == "1" && os.Getenv("ANTHROPIC_API_KEY") == ""
	if os.Getenv("CLAUDE_CODE_SIMPLE") != "" { // which stands for --bare
		fmt.Print(`{"type":"result","subtype":"success","is_error":true,"result":"Not logged in · Please run /login"}`)
		os.Exit(1)
	}
	safe := safeEnv && *tools == "" && len(files) == 0
	for _, set := range on {
		safe = safe && *set
	}
	if !safe || *format != "json" || !isStrict(gjson.Parse(*schema)) {
		panic("claude was started unsafely")
	}
	instructions, err := os.ReadFile(*prompt)
	must(err)
	input, err := io.ReadAll(os.Stdin)
	must(err)
	c := Call{Instructions: string(instructions), Input: string(input), Args: os.Args}
	fmt.Fprintln(os.Stderr, "debug:", c.Input)
	os.Exit(claudeResult(receive(os.Args[1], c), c.Input, gjson.Parse(*schema)))
}

func claudeResult(fault, input string, schema gjson.Result) (exit int) {
	const common = `"type":"result","subtype":"success","modelUsage":{"fake-1":{}},` + anthropicUsage
	text, stop := generate(fault, input, schema)
	switch {
	case fault == "hang":
		time.Sleep(time.Hour)
	case fault == "quota":
		fmt.Printf(`{%s,"is_error":true,"api_error_status":429,"result":"Claude usage limit reached"}`, common)
		return 1
	case fault == "limited":
		const throttle = "API Error: Server is temporarily limiting requests (not your usage limit)"
		fmt.Printf(`{%s,"is_error":true,"api_error_status":429,"result":%q}`, common, throttle)
		return 1
	case status(fault) != http.StatusOK: // still "success"
		fmt.Printf(`{"type":"result","subtype":"success","is_error":true,"api_error_status":%d,"result":%s}`,
			status(fault), quote(input))
		return 1
	case stop != "":
		fmt.Printf(`{%s,"is_error":false,"stop_reason":%q,"result":%s}`, common, anthropicStop(stop), quote(text))
	case gjson.Valid(text):
		fmt.Printf(`[{"type":"system"},{%s,"is_error":false,"result":"","structured_output":%s}]`, common, text)
	default:
		fmt.Printf(`{%s,"is_error":false,"result":%s}`, common, quote(text))
	}
	return 0
}
