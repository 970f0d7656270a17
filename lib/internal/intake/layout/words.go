package layout

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/judge/judge/lib/internal/plumbing/lazyregexp"
)

// withoutColours drops a terminal's control sequences, which logs often have.
func withoutColours(text string) string {
	if strings.Contains(text, "\x1b") {
		return ansi.Strip(text)
	}
	return text
}

const slackMarkup = "slack"

var slackTag = lazyregexp.New(`<([^<>|\s]+)(?:\|([^<>]*))?>`)

var slackEscapes = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")

// fromSlack writes mentions and links as Slack shows them, and undoes its escapes.
func fromSlack(text string) string {
	text = slackTag().ReplaceAllStringFunc(text, func(tag string) string {
		target, label, _ := strings.Cut(tag[1:len(tag)-1], "|")
		switch {
		case target[0] == '@':
			return target // the id is what the user can list under "me"
		case target[0] == '#' && label != "":
			return "#" + label
		case label != "":
			return label
		case strings.HasPrefix(target, "!subteam"):
			return "@team"
		case target[0] == '!':
			return "@" + target[1:]
		}
		return target
	})
	return slackEscapes.Replace(text)
}
