# Fills a state file with something of every kind. TestFixtures -update runs it.
set -u
export JUDGE_CONFIG=config.json JUDGE_DB=judge.db
now='--now 2027-01-11T09:30:00Z'
config() { echo '{"claude_command": ["fake-claude", "."], "channels": {"retry_for": "0s", "calendar": "ics", "ics": {"dir": "cal"}'"$1"'}}' >config.json; }

config ''
echo '{"id":"old","text":"Thanks, all done.","verdict":{"category":"info"}}' | judge-route --now 2026-01-01T00:00:00Z
judge-route prune $now
echo '{"id":"backlog","text":"Could you call me?"}' | judge-classify $now | judge-route $now --mark-seen
judge-classify testdata/demo/inbox.jsonl | judge-route $now
echo '{"source":"chat","id":"c-881","text":"Could we make it Thursday instead?"}' | judge-classify $now | judge-route $now
judge-route resolve m-103 $now
judge-classify correct m-104 noise $now

# A model's stored verdict, a day's spending, and a fallback.
echo '{"id":"asked","text":"Slides?","context":"[pick=request][p=0.9]"}' | judge-classify $now --backend claude-cli --follow | judge-route $now
echo '{"id":"unasked","text":"Thanks again."}' | judge-classify $now --backend claude-cli --max-calls 0 | judge-route $now

# A position, a failing input, a delivery that is owed, and a send in the ledger.
echo '{"id":"resumed","text":"Could you sign this?"}' >feed.jsonl
judge-classify $now --resume feed.jsonl absent.jsonl | judge-route $now
config ', "notifier": "exec", "exec": {"command": ["false"]}'
echo '{"id":"owed","text":"Could you pay this?"}' | judge-classify $now | judge-route $now
judge-score sent --recipient tomas@dental.example --at 2026-05-08T09:00:00Z --id tip-1
exit 0
