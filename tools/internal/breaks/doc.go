// Package breaks tests the gates by breaking a throwaway copy of the working
// tree. It is slow, so it is behind the build tag breaks: run make breaks.
//
// To add a case, add a row to redCases or to greenCases.
package breaks
