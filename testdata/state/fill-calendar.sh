#!/bin/sh
# Makes format-1-calendar/ with the programs of the first release on PATH: a state file,
# and the entries that it has put on the ics calendar /tmp/judge-format-1.
set -e
out=$(cd "$(dirname "$0")" && pwd)/format-1-calendar
work=$(mktemp -d)
mkdir /tmp/judge-format-1
trap 'rm -r "$work" /tmp/judge-format-1' EXIT
cd "$work"
echo '{"channels":{"calendar":"ics","ics":{"dir":"/tmp/judge-format-1"}}}' >config.json
invite() {
	printf 'From: Dan Weiss <dan@acme.example>\nMessage-ID: <%s@acme.example>\nDate: Mon, 11 Jan 2027 08:00:00 +0000\n' "$1"
	printf 'Subject: Invitation\nContent-Type: text/calendar\n\nBEGIN:VCALENDAR\nMETHOD:REQUEST\nBEGIN:VEVENT\n'
	printf 'UID:%s\nSUMMARY:%s\nDTSTART:%s\nEND:VEVENT\nEND:VCALENDAR\n' "$1" "$1" "$2"
}
invite Budget 20270114T100000Z >1.eml
invite Hiring 20270115T100000Z >2.eml
invite Roadmap 20270116T100000Z >3.eml
echo '{"id":"dentist","from":"desk@elm.example","received_at":"2027-01-11T08:00:00Z",
 "text":"Your dental appointment is confirmed for 20 January at 3:30pm."}' >4.json
set -- --config config.json --db judge.db --tz UTC --now 2027-01-11T09:00:00Z
judge-classify "$@" 1.eml 2.eml 3.eml 4.json | judge-route "$@" >/dev/null
mkdir -p "$out"
gzip -9n <judge.db >"$out/judge.db.gz"
cp /tmp/judge-format-1/*.ics "$out"
