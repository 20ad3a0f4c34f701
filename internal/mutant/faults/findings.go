// Package faults finds which tests tell faulty versions of a program from the original.
package faults

import "github.com/bits-and-blooms/bitset"

// Findings says which tests found which faults. Tests count from 0.
type Findings struct {
	Faults []Fault
	// Broken versions did not compile, and are not among the faults.
	Broken []Broken
	// Unsteady tests gave two outputs on the original, and find nothing.
	Unsteady []int
}

// Fault is one faulty version.
type Fault struct {
	Name    string
	FoundBy *bitset.BitSet
}

// Broken is a version with the compiler's message.
type Broken struct {
	Name, Message string
}
