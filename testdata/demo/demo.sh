#!/bin/sh
# The demo. It uses no key, no network and none of your own settings or state.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export JUDGE_DB="$scratch/judge.db" JUDGE_CONFIG="$scratch/config.json"
echo '{"timezone": "Europe/London", "channels": {"calendar": "ics", "ics": {"dir": "calendar"}}}' >"$JUDGE_CONFIG"

triage() {
	judge-classify testdata/demo/inbox.jsonl | judge-route --format text --now 2027-01-11T09:30:00Z
}

echo '» judge-classify testdata/demo/inbox.jsonl | judge-route'
triage
printf '\n» the same again: nothing is new\n'
triage
printf '\n» grep -e SUMMARY -e DTSTART calendar/*.ics\n'
grep -h -e SUMMARY -e DTSTART "$scratch"/calendar/*.ics | tr -d '\r'
printf '\n» judge-score < testdata/packets/send.json\n'
judge-score --format text <testdata/packets/send.json
