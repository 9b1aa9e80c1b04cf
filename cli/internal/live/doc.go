// Package live runs the scenarios in tools/live on real harnesses. It holds
// only tests, behind the build tag "live"; scripts/live.sh runs them.
package live
