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
	for _, name := range []string{"p", "safe-mode", "strict-mcp-config", "disable-slash-commands", "no-session-persistence"} {
		on[name] = flags.Bool(name, false, "")
	}
	format, schema := flags.String("output-format", "text", ""), flags.String("json-schema", "", "")
	tools, prompt := flags.String("tools", "default", ""), flags.String("system-prompt-file", "", "")
	flags.String("model", "", "")
	flags.String("disallowedTools", "", "")
	must(flags.Parse(os.Args[2:]))

	files, _ := os.ReadDir(".")
	safe := *tools == "" && len(files) == 0 && os.Getenv("CLAUDE_CODE_DISABLE_ATTACHMENTS") == "1" && os.Getenv("ANTHROPIC_API_KEY") == ""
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
	const common = `"type":"result","subtype":"success","modelUsage":{"fake-1":{}},"usage":{"input_tokens":90,"cache_read_input_tokens":10,"output_tokens":10}`
	switch text, stop := write(fault, input, schema); {
	case fault == "hang":
		time.Sleep(time.Hour)
	case fault == "quota":
		fmt.Printf(`{%s,"is_error":true,"api_error_status":429,"result":"Claude usage limit reached"}`, common)
		return 1
	case status(fault) != http.StatusOK: // still "success"
		fmt.Printf(`{"type":"result","subtype":"success","is_error":true,"api_error_status":%d,"result":%s}`, status(fault), quote(input))
		return 1
	case stop != "":
		fmt.Printf(`{%s,"is_error":false,"stop_reason":%q,"result":%s}`, common, map[string]string{"length": "max_tokens", "refusal": "refusal"}[stop], quote(text))
	case gjson.Valid(text):
		fmt.Printf(`[{"type":"system"},{%s,"is_error":false,"result":"","structured_output":%s}]`, common, text)
	default:
		fmt.Printf(`{%s,"is_error":false,"result":%s}`, common, quote(text))
	}
	return 0
}
