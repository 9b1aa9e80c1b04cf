package main

// contractTypes holds a pointer to each exported type of package contract. The
// gate replaces this file with one that lists those of the tree at hand.
var contractTypes []any
