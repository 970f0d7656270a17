package discover

import (
	"slices"
	"strings"
)

// A Provider is a mail service that many people use.
type Provider struct {
	Name string
	// Hint says what to log in with, where that is not simply the usual password.
	Hint string
	// OAuth names its OAuth provider, if judge knows one. OnlyOAuth says that it takes no password.
	OAuth     string
	OnlyOAuth bool

	server Server
	// domains are those of its own addresses, and exchangers those of the hosts
	// that take in mail for its customers' domains. Both are divided by spaces.
	domains, exchangers string
}

func providers() []Provider {
	return []Provider{
		{
			Name: "Gmail", server: Server{Host: "imap.gmail.com"}, OAuth: "google",
			domains: "gmail.com googlemail.com", exchangers: "google.com googlemail.com",
			Hint: "Gmail wants an app password, not your usual one. Turn on 2-Step Verification, " +
				"and make one at https://myaccount.google.com/apppasswords",
		},
		{
			Name: "Microsoft", server: Server{Host: "outlook.office365.com"}, OAuth: "microsoft", OnlyOAuth: true,
			domains: "outlook.com hotmail.com live.com msn.com", exchangers: "outlook.com mx.microsoft",
			Hint: "Microsoft takes no password over IMAP, only OAuth.",
		},
		{
			Name: "iCloud", server: Server{Host: "imap.mail.me.com"},
			domains: "icloud.com me.com mac.com", exchangers: "icloud.com",
			Hint: "iCloud wants an app-specific password. Make one at https://account.apple.com, " +
				"under Sign-In and Security.",
		},
		{
			Name: "Yahoo", server: Server{Host: "imap.mail.yahoo.com"},
			domains: "yahoo.com ymail.com rocketmail.com yahoo.co.uk yahoo.de yahoo.fr",
			Hint:    "Yahoo wants an app password. Make one under Account Security.",
		},
		{
			Name: "AOL", server: Server{Host: "imap.aol.com"}, domains: "aol.com",
			Hint: "AOL wants an app password. Make one under Account Security.",
		},
		{
			Name: "Fastmail", server: Server{Host: "imap.fastmail.com"},
			domains: "fastmail.com fastmail.fm", exchangers: "messagingengine.com",
			Hint: "Fastmail wants an app password. Make one in its settings, under Privacy & Security.",
		},
		{
			Name: "Proton Mail", server: Server{Host: "127.0.0.1:1143", StartTLS: true},
			domains: "proton.me protonmail.com pm.me", exchangers: "protonmail.ch",
			Hint: "Proton Mail is read through its Bridge, which must run on this machine. " +
				"Give the password that Bridge shows.",
		},
		{
			Name: "Zoho", server: Server{Host: "imap.zoho.com"}, domains: "zoho.com zohomail.com",
			Hint: "Turn on IMAP in Zoho Mail's settings. With two-factor sign-in, give an application-specific password.",
		},
		{
			Name: "GMX", server: Server{Host: "imap.gmx.net"}, domains: "gmx.de gmx.net gmx.at gmx.ch",
			Hint: "Turn on IMAP in GMX's settings first.",
		},
		{
			Name: "WEB.DE", server: Server{Host: "imap.web.de"}, domains: "web.de",
			Hint: "Turn on IMAP in WEB.DE's settings first.",
		},
		{Name: "mailbox.org", server: Server{Host: "imap.mailbox.org"}, domains: "mailbox.org", exchangers: "mailbox.org"},
		{Name: "Posteo", server: Server{Host: "posteo.de"}, domains: "posteo.de posteo.net", exchangers: "posteo.de"},
		{Name: "Migadu", server: Server{Host: "imap.migadu.com"}, exchangers: "migadu.com"},
		{
			Name: "Yandex", server: Server{Host: "imap.yandex.com"},
			domains: "yandex.com yandex.ru ya.ru", exchangers: "yandex.net yandex.ru",
			Hint: "Turn on IMAP in Yandex Mail's settings, and give an app password.",
		},
		{
			Name: "Naver", server: Server{Host: "imap.naver.com"}, domains: "naver.com",
			Hint: "Turn on IMAP in Naver Mail's settings (환경설정), and give an app password (애플리케이션 비밀번호).",
		},
		{
			Name: "Daum", server: Server{Host: "imap.daum.net"}, domains: "daum.net hanmail.net",
			Hint: "Turn on IMAP in Daum Mail's settings (환경설정), and give an app password (앱 비밀번호).",
		},
		{
			Name: "Kakao", server: Server{Host: "imap.kakao.com"}, domains: "kakao.com",
			Hint: "Turn on IMAP in Kakao Mail's settings (환경설정), and give an app password (앱 비밀번호).",
		},
		{
			Name: "QQ Mail", server: Server{Host: "imap.qq.com"}, domains: "qq.com foxmail.com",
			Hint: "Turn on IMAP in QQ Mail's settings, and give the authorization code that it shows.",
		},
		{
			Name: "NetEase", server: Server{Host: "imap.163.com"}, domains: "163.com",
			Hint: "Turn on IMAP in 163 Mail's settings, and give the authorization code that it shows.",
		},
	}
}

func findProvider(matches func(Provider) bool) (Provider, bool) {
	all := providers()
	i := slices.IndexFunc(all, matches)
	if i < 0 {
		return Provider{}, false
	}
	return all[i], true
}

// ProviderAt returns the provider whose IMAP server is there, or else the zero Provider.
func ProviderAt(host, port string) Provider {
	provider, _ := findProvider(func(p Provider) bool { return p.server.Host == host || p.server.Host == host+":"+port })
	return provider
}

func providerOf(domain string) (Provider, bool) {
	return findProvider(func(p Provider) bool { return slices.Contains(strings.Fields(p.domains), domain) })
}

func providerBehind(exchanger string) (Provider, bool) {
	owns := func(domain string) bool { return isWithin(exchanger, domain) }
	return findProvider(func(p Provider) bool { return slices.ContainsFunc(strings.Fields(p.exchangers), owns) })
}
