# Two corrections recur, one has been seen once, and session two was told them.
for n in 1 2 3; do
	turn lifeloop-fixity one "a$n" 'use factPnpm, not npm' 'Done.'
done
for n in 1 2; do
	turn lifeloop-fixity one "b$n" 'never commit to factMain' 'Done.'
done
turn lifeloop-fixity one c1 'use factTabs, not spaces' 'Done.'
event lifeloop-fixity two 0 session.started '"source":"startup"'
upgrade

compare 'the list' . 'lifeloop-fixity list --all --json'
compare 'the suggestions' '' 'lifeloop-fixity suggest'
compare 'a correction that recurs' '' "turn lifeloop-fixity two c2 'use factTabs, not spaces' Done. && turn lifeloop-fixity two c3 'Go on.' Done. && lifeloop-fixity list"
compare 'what the next session is told' '' "event lifeloop-fixity three 0 session.started '\"source\":\"startup\"'"
reverse() {
	turn lifeloop-fixity three d1 'npm is fine now' 'Done.' >/dev/null &&
		lifeloop-fixity list --all --json | sort
}
compare 'the list after a reversal' '^\.(id|kind|count)$' reverse
