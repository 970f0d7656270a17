package grokbot

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/judge/judge/lib/model"
)

// placeholder stands between the markers in our own message. It tells an echo
// of that message from a reply.
const placeholder = "(your JSON object)"

const template = `This is a self-contained judging task. Ignore the chat so far, use no tools and contact nobody. Reply in one message of exactly this form:

%[1]s BEGIN
` + placeholder + `
%[1]s END

%[2]s
The JSON object must fit this schema: %[3]s

%[4]s`

func taskMessage(id string, r model.Request) string {
	schema, _ := json.Marshal(r.Schema) // a Schema always encodes
	return fmt.Sprintf(template, id, r.Instructions, schema, r.Input)
}

// findReply returns what the Bot wrote between the task's markers. The block
// may have prose or a fence around it and may be split over entries, but no part
// of it may be truncated or still streaming. Several blocks are returned
// together, for validation to refuse unless they agree.
func findReply(id string, entries []entry) (payload string, found bool, err error) {
	var blocks []string
	var run strings.Builder // consecutive whole entries
	endRun := func() {
		blocks = append(blocks, markedBlocks(id, run.String())...)
		run.Reset()
	}
	for _, e := range entries {
		if !e.fromBot {
			continue
		}
		switch {
		case e.truncated && e.length > maxEntry && opensReply(id, e.text):
			err = model.Errorf(model.CutOff,
				"the Bot's reply is %d characters and only %d can be read", e.length, maxEntry)
			endRun()
		case e.truncated || e.streaming:
			endRun()
		default:
			run.WriteString(e.text + "\n")
		}
	}
	if endRun(); len(blocks) == 0 {
		return "", false, err
	}
	return strings.Join(blocks, "\n"), true, nil
}

func opensReply(id, text string) bool {
	_, rest, opened := strings.Cut(text, id+" BEGIN")
	return opened && !strings.HasPrefix(strings.TrimSpace(rest), placeholder)
}

// markedBlocks returns what stands between each END and the BEGIN nearest
// before it, leaving out echoes and mere mentions of the markers.
func markedBlocks(id, text string) (blocks []string) {
	begin := id + " BEGIN"
	end := id + " END"
	for {
		before, after, closed := strings.Cut(text, end)
		if !closed {
			return blocks
		}
		text = after
		i := strings.LastIndex(before, begin)
		if i < 0 {
			continue
		}
		block := before[i+len(begin):]
		ownLines := strings.Count(block, "\n") >= 2 && !strings.Contains(block, placeholder)
		if ownLines || strings.Contains(block, "{") {
			blocks = append(blocks, strings.TrimSpace(block))
		}
	}
}
