// Package releasecheck proves that HEAD can be released: it builds the archives,
// tags a throwaway clone, and uses both as a stranger would. It is slow, so it
// is behind the build tag release: run make release-check.
package releasecheck
