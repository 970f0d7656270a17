package testenv

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
)

// The login that every IMAP server of the tests starts with.
const (
	IMAPUser     = "ann@example.org"
	IMAPPassword = "correct-horse"
)

// An IMAP is a server on loopback, and a mail program that uses it.
type IMAP struct {
	Addr string
	t    testing.TB
	// dir is Dovecot's, and empty for another server.
	dir string
}

// NewIMAP returns the mail program for a server that the test runs itself.
func NewIMAP(t testing.TB, addr string) *IMAP { return &IMAP{Addr: addr, t: t} }

const dovecotConfig = `protocols = imap
listen = 127.0.0.1
base_dir = $DIR/run
state_dir = $DIR/state
log_path = $DIR/log
ssl = no
disable_plaintext_auth = no
auth_failure_delay = 0
default_login_user = $USER
default_internal_user = $USER
default_internal_group = $GROUP
first_valid_uid = 1
mail_location = maildir:~/Maildir
mail_fsync = never
mail_max_userip_connections = 100
namespace inbox {
  inbox = yes
  mailbox Outgoing {
    special_use = \Sent
  }
}
passdb {
  driver = passwd-file
  mechanisms = plain
  args = $DIR/passwd
}
userdb {
  driver = static
  args = uid=$USER gid=$GROUP home=$DIR/mail
}
service anvil {
  chroot =
  unix_listener anvil-auth-penalty {
    mode = 0
  }
}
service imap-login {
  chroot =
  inet_listener imap {
    port = $PORT
  }
  inet_listener imaps {
    port = 0
  }
}
`

// Dovecot starts the real server, which stops with the test. It marks a mailbox
// named Outgoing as the one for sent mail.
func Dovecot(t testing.TB) *IMAP { return DovecotWith(t, "", nil) }

// DovecotWith adds to the server's settings, in which $DIR is where files are put.
func DovecotWith(t testing.TB, settings string, files map[string]string) *IMAP {
	t.Helper()
	program := "/usr/sbin/dovecot"
	if _, err := os.Stat(program); err != nil {
		program = Need(t, "dovecot")
	}
	// Not t.TempDir: socket paths must be short, and Dovecot will not read mail as root.
	dir, err := os.MkdirTemp("", "dovecot")
	s := &IMAP{Addr: FreeAddr(t), t: t, dir: dir}
	s.check(err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	s.configure(settings)
	for name, text := range files {
		s.check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}

	server := exec.Command(program, "-F", "-c", filepath.Join(dir, "dovecot.conf"))
	s.check(server.Start())
	ended := make(chan string, 1)
	go func() { ended <- fmt.Sprint(server.Wait()) }()
	t.Cleanup(func() {
		if server.Process.Signal(syscall.SIGTERM) == nil {
			<-ended
		}
	})
	Eventually(t, "Dovecot", func() bool {
		if len(ended) > 0 {
			log, _ := os.ReadFile(filepath.Join(dir, "log"))
			t.Fatalf("Dovecot ended: %v\n%s", <-ended, log)
		}
		conn, err := net.Dial("tcp", s.Addr)
		return err == nil && conn.Close() == nil
	})
	return s
}

func (s *IMAP) configure(settings string) {
	owner, err := user.Current()
	if err == nil && owner.Uid == "0" {
		owner, err = user.Lookup("nobody")
	}
	s.check(err)
	group, err := user.LookupGroupId(owner.Gid)
	s.check(err)
	_, port, _ := net.SplitHostPort(s.Addr)
	fill := strings.NewReplacer("$DIR", s.dir, "$USER", owner.Username, "$GROUP", group.Name, "$PORT", port)
	home := filepath.Join(s.dir, "mail")
	s.check(os.Chmod(s.dir, 0o755))
	s.check(os.Mkdir(home, 0o777))
	s.check(os.Chmod(home, 0o777)) // whatever the umask
	s.check(os.WriteFile(filepath.Join(s.dir, "dovecot.conf"), []byte(fill.Replace(dovecotConfig+settings)), 0o644))
	s.writePassword(IMAPPassword)
}

func (s *IMAP) writePassword(password string) {
	s.check(os.WriteFile(filepath.Join(s.dir, "passwd"), []byte(IMAPUser+":{PLAIN}"+password+"\n"), 0o644))
}

// SetPassword changes the password at Dovecot, and waits until it has noticed.
// It notices only a password of another length.
func (s *IMAP) SetPassword(password string) {
	s.writePassword(password)
	Eventually(s.t, "the new password", func() bool {
		c, err := imapclient.DialInsecure(s.Addr, nil)
		s.check(err)
		defer c.Close()
		return c.Login(IMAPUser, password).Wait() == nil
	})
}

func (s *IMAP) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// URL is the argument that names a mailbox.
func (s *IMAP) URL(mailbox string) string { return "imap://" + IMAPUser + "@" + s.Addr + "/" + mailbox }

// Do runs commands in a connection of their own.
func (s *IMAP) Do(commands func(*imapclient.Client) error) {
	s.t.Helper()
	c, err := imapclient.DialInsecure(s.Addr, nil)
	s.check(err)
	defer c.Close()
	s.check(c.Login(IMAPUser, IMAPPassword).Wait())
	s.check(commands(c))
}

// Append stores mails as having arrived at this time.
func (s *IMAP) Append(mailbox string, arrived time.Time, mails ...string) {
	s.t.Helper()
	s.Do(func(c *imapclient.Client) error {
		for _, mail := range mails {
			mail = strings.ReplaceAll(strings.ReplaceAll(mail, "\r\n", "\n"), "\n", "\r\n")
			command := c.Append(mailbox, int64(len(mail)), &imap.AppendOptions{Time: arrived})
			_, writeErr := command.Write([]byte(mail))
			closeErr := command.Close()
			_, waitErr := command.Wait()
			if err := errors.Join(writeErr, closeErr, waitErr); err != nil {
				return err
			}
		}
		return nil
	})
}

// Flag adds a flag to the nth mail of a mailbox, counting from 1.
func (s *IMAP) Flag(mailbox string, nth uint32, flag imap.Flag) {
	s.t.Helper()
	s.Do(func(c *imapclient.Client) error {
		if _, err := c.Select(mailbox, nil).Wait(); err != nil {
			return err
		}
		add := &imap.StoreFlags{Op: imap.StoreFlagsAdd, Flags: []imap.Flag{flag}}
		return c.Store(imap.SeqSetNum(nth), add, nil).Close()
	})
}

// Move moves the nth mail of a mailbox to another.
func (s *IMAP) Move(mailbox string, nth uint32, to string) {
	s.t.Helper()
	s.Do(func(c *imapclient.Client) error {
		_, err := c.Select(mailbox, nil).Wait()
		if err == nil {
			_, err = c.Move(imap.SeqSetNum(nth), to).Wait()
		}
		return err
	})
}

// Unread counts the mails that are not marked as seen.
func (s *IMAP) Unread(mailbox string) (n int) {
	s.t.Helper()
	s.Do(func(c *imapclient.Client) error {
		status, err := c.Status(mailbox, &imap.StatusOptions{NumUnseen: true}).Wait()
		if err == nil {
			n = int(*status.NumUnseen)
		}
		return err
	})
	return n
}

// Recreate makes a mailbox, in place of any of that name. It has a new UIDVALIDITY.
func (s *IMAP) Recreate(mailbox string) {
	s.t.Helper()
	s.Do(func(c *imapclient.Client) error {
		_ = c.Delete(mailbox).Wait() // it need not exist
		return c.Create(mailbox, nil).Wait()
	})
}
