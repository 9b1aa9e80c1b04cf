// Package session holds the rules of a hook call. It is pure: time, files and
// the client come in from package hook, which holds none.
//
// Each fact of a session has one owner, in a file of its name:
//
//	stream      which events a harness's signals give rise to
//	standing    what the model has, and what to send again
//	missed      a start at which the client failed, to be offered again
//	pressure    the context's size, and the threshold
//	notices     what the user was told, and what waits
//	directives  what may be honoured, and whether a continue is left
//	guard       the same for a tool call, and what a guard's failure means
//
// These files hold the other rules:
//
//	call      when a native call repeats the last one
//	frame     when a frame opens and ends
//	tools     a tool call's id and frame
//	event     what a client is told of an event
//	exchange  where a payload may go at an event
//	history   whether the live history holds a text
//	repeat    how kept context joins an answer
//	receipt   what a receipt says of the answer
//
// Whether a payload fits, and the rendered string, are in package contract/router.
//
// A [State] changes in two places. [State.Step] takes the native call and
// returns a [Plan]. From that a [Draft] gathers the answer and its receipts.
// [State.Settle] then takes what came of the answer. Only a call with a notice
// to show comes between the two, with [State.TakeNotices].
package session
