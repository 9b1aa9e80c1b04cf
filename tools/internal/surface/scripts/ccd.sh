# A session is upgraded in its third turn, with a goal, a note and two turns stored.
event lifeloop-ccd one 0 session.started '"source":"startup"'
turn lifeloop-ccd one 1 'Write the importer for factPrompt files' 'The importer has factReply now.'
lifeloop-ccd handoff write --goal 'Ship the importer with factGoal' 'Next, wire in factNote.'
turn lifeloop-ccd one 2 'Now test the importer on factAppended files' 'The importer passes factTests.'
event lifeloop-ccd one 3 frame.opening '"prompt_origin":"user","prompt":"Document the importer for factOpen"'
upgrade

compare 'the handoff' '' 'lifeloop-ccd handoff show'
carry_on() {
	event lifeloop-ccd one 3 frame.ended '"outcome":"completed","reply":"The importer has factDocs."' &&
		lifeloop-ccd handoff write 'Then release factLater.' &&
		event lifeloop-ccd two 0 session.started '"source":"startup"'
}
compare 'what the next session is given' '' carry_on
