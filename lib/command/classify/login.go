package classify

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/judge/judge/lib/command/internal/shell"
	"github.com/judge/judge/lib/internal/auth/oauth"
	"github.com/judge/judge/lib/internal/config"
	"github.com/judge/judge/lib/internal/intake/imap"
	"github.com/judge/judge/lib/internal/plumbing/child"
)

func loginCommand() shell.Command {
	return shell.Command{
		Name:    "login",
		Summary: "log in to Google, Microsoft or another OAuth provider",
		Args:    "[NAME]",
		Help: `NAME is an entry of "oauth" in the config, and may be left out if there is one.
You log in once, in a browser, and later runs renew the tokens by themselves.

  {"oauth": {"work": {"provider": "microsoft", "client_id": "YOUR-CLIENT-ID"}},
   "imap": {"accounts": [{"user": "ann@work.example", "oauth": "work"}]}}

The client is one that you register with the provider; see docs/how-to/recipes.md.

Examples:
  judge-classify login
  judge-classify login work --device`,
		Flags: []cli.Flag{
			shell.Switch("device", "show a code to enter on another device (not for Google)"),
			shell.Switch("no-browser", "only print the address to open"),
		},
		Run: logIn,
	}
}

func logIn(s *shell.Session) error {
	settings, err := chooseLogin(s)
	if err != nil {
		return err
	}
	login, err := oauth.New(settings)
	if err != nil {
		return shell.Usage(err)
	}
	uses := usesOf(s.Config, settings.Name)
	switch {
	case !s.Flags.Bool("device") && login.HasBrowserFlow():
		err = login.InBrowser(s.Ctx, uses, personAt(s))
	case login.HasDeviceFlow():
		err = login.OnAnotherDevice(s.Ctx, uses, func(address, code string) {
			fmt.Fprintf(s.Stdio.Err, "On any device, open %s\nand enter the code %s\n", address, code)
		})
	default:
		return shell.Usagef("this provider has no device flow for mail; leave out --device, and use a browser on any machine")
	}
	if err != nil {
		return err
	}
	tryMailboxes(s, settings.Name)
	if !s.Text {
		return shell.Print(s, loginMade{Login: settings.Name, Tokens: settings.Client.Tokens})
	}
	fmt.Fprintf(s.Out, "Logged in. The tokens are in this file; keep it private:\n%s\n", shell.Safe(string(settings.Client.Tokens)))
	return nil
}

// A loginMade is what the command prints.
type loginMade struct {
	Login  string      `json:"login"`
	Tokens config.Path `json:"tokens"`
}

func chooseLogin(s *shell.Session) (config.Login, error) {
	names := s.Args
	if len(names) == 0 {
		names = s.Config.LoginNames()
	}
	if len(names) > 1 {
		return config.Login{}, shell.Usagef("name one login: %s", strings.Join(names, ", "))
	}
	login, err := s.Config.Login(strings.Join(names, ""))
	if err != nil {
		return config.Login{}, shell.Usage(err)
	}
	return login, nil
}

func usesOf(c config.Config, name string) oauth.Uses {
	return oauth.Uses{
		Mail:     slices.ContainsFunc(c.IMAP.Accounts, func(a config.IMAPAccount) bool { return a.OAuth.Name == name }),
		Calendar: c.Channels.CalDAV.OAuth.Name == name,
	}
}

func personAt(s *shell.Session) oauth.Person {
	const instructions = `Open this address in a browser, and log in:

%s

A browser on another machine ends on a page that does not load.
In that case, paste that page's address here.
`
	return oauth.Person{
		Visit: func(address string) {
			fmt.Fprintf(s.Stdio.Err, instructions, address)
			if shell.IsTerminal(s.Stdio.Err) && !s.Flags.Bool("no-browser") {
				openBrowser(address)
			}
		},
		Pasted: s.Stdio.In,
		Misled: func() { s.Warn("that is not the address that this login ended on; paste all of it, from http://") },
	}
}

// openBrowser does so where there is a desktop. A failure is of no account, as the address is on the screen.
func openBrowser(address string) {
	var cmd *exec.Cmd
	switch {
	case runtime.GOOS == "darwin" && os.Getenv("SSH_CONNECTION") == "":
		cmd = exec.Command("open", address)
	case os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "":
		cmd = exec.Command("xdg-open", address)
	default:
		return
	}
	cmd.Env = child.Environ()
	child.Detach(cmd) // so that Ctrl-C does not close the browser
	go func() { _ = cmd.Run() }()
}

// tryMailboxes finds a login to the wrong account while the person is still there.
func tryMailboxes(s *shell.Session, name string) {
	for _, in := range s.Config.Inputs {
		url := string(in.Path)
		if !in.Path.IsURL() || imap.LoginOf(url, s.Config.IMAP).Name != name {
			continue
		}
		if _, err := imap.Folders(s.Ctx, url, s.Config.IMAP); err != nil {
			s.Fail(fmt.Errorf("%s: %w", url, err))
			return // the others would most likely say the same
		}
	}
}
