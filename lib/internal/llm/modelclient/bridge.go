package modelclient

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/plumbing/durable"
	"github.com/judge/judge/lib/model/grokbot"
)

// ErrNoBot says that no Bot has been set up.
var ErrNoBot = errors.New(
	`no Grok Bot is set up; run: judge-grok configure --bot-id ID --mcp-command-json ` +
		`'["node","/path/to/grok-bot-mcp.mjs"]'`)

const bridgeDir = "~/.grok-judge-bridge"

// Bridge is Grok Judge Bridge's settings file, which says how to reach a Bot.
// It has no key of ours, as the bridge would refuse the file.
type Bridge struct {
	BotID          string   `json:"bot_id"`
	Command        []string `json:"mcp_command"`
	TimeoutSeconds float64  `json:"timeout_seconds"`
	PollSeconds    float64  `json:"poll_seconds"`
	StateDir       string   `json:"state_dir"`
}

// BridgePath returns where the file is.
func BridgePath() string {
	path := config.ExpandHome(cmp.Or(os.Getenv("GROK_JUDGE_CONFIG"), bridgeDir+"/config.json"))
	absolute, _ := filepath.Abs(path)
	return cmp.Or(absolute, path)
}

// ReadBridge reads the file, over the defaults. With no file or an empty one,
// those come back beside ErrNoBot.
func ReadBridge() (Bridge, error) {
	b := Bridge{
		TimeoutSeconds: grokbot.DefaultTimeout.Seconds(),
		PollSeconds:    1,
		StateDir:       config.ExpandHome(bridgeDir + "/state"),
	}
	err := config.ReadFile(BridgePath(), &b)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, config.ErrEmpty) {
		return b, ErrNoBot
	}
	return b, err
}

// OpenBot returns the Bot that the file describes.
func OpenBot() (*grokbot.Bot, error) {
	b, err := ReadBridge()
	if err != nil {
		return nil, err
	}
	bot, err := b.Bot()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", BridgePath(), err)
	}
	return bot, nil
}

// Bot checks the settings and returns their Bot.
func (b Bridge) Bot() (*grokbot.Bot, error) {
	if !(b.TimeoutSeconds >= 5 && b.TimeoutSeconds <= 600) { // NaN too
		return nil, errors.New("timeout_seconds: must be from 5 to 600")
	}
	if b.PollSeconds < 0.1 || b.PollSeconds > 10 {
		return nil, errors.New("poll_seconds: must be from 0.1 to 10")
	}
	seconds := func(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }
	return grokbot.New(grokbot.Options{
		BotID:   b.BotID,
		Command: b.Command,
		Timeout: seconds(b.TimeoutSeconds),
		Poll:    seconds(b.PollSeconds),
		// Never relative to the working directory, where each run would find
		// another lock.
		StateDir: config.Resolve(b.StateDir, BridgePath()),
	})
}

// Write saves the settings as the file.
func (b Bridge) Write() error {
	var text bytes.Buffer
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	path := BridgePath()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := enc.Encode(b); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return durable.WriteFile(path, text.Bytes())
}

// Bot returns the model if it is a Grok Bot, and otherwise nil.
func (c *Client) Bot() *grokbot.Bot {
	bot, _ := c.model.(*grokbot.Bot)
	return bot
}

// A Bot that lost one of these methods would silently be retried like an API.
var _ conversation = (*grokbot.Bot)(nil)
