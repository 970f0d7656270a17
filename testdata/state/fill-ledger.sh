#!/bin/sh
# Makes format-1-ledger.db.gz, a ledger with recipients in the spellings that
# format 1 kept. Run it in this directory, with judge-score of 004e83c on the PATH.
set -eu
dir=$(mktemp -d)
export JUDGE_DB="$dir/judge.db"
judge-score sent --recipient 'Ana <Ana@x.example>' --id a --channel email --topic import --at 2026-05-07T09:00:00Z
judge-score sent --recipient ana@x.example --id a --at 2026-05-08T09:00:00Z
judge-score sent --recipient '+1 (202) 555-0143' --at 2026-05-09T09:00:00Z
judge-score sent --recipient 7031.0 --id 7 --at 2026-05-10T09:00:00Z
judge-score --policy ../policies/weekly.json --reserve --now 2026-05-11T08:00:00Z ../packets/send.json
gzip -9n <"$JUDGE_DB" >format-1-ledger.db.gz
rm -r "$dir"
