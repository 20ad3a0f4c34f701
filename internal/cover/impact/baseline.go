// Package impact finds the tests that a change can affect, by comparing the compiled code of two builds.
//
// A function has changed if its instructions have, or any data that they lead to, and it then concerns the tests
// that entered it. Where counters cannot show that, a change concerns the tests of the programs that hold it.
package impact

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/fnv"
	"iter"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/cc/objfile"
)

// Baseline is what is kept of a measured build. It is the same in a copy of the project.
type Baseline struct {
	// Sources holds the files that the compiler read, by their paths from the root. Blobs holds git's name for each file that it tracks.
	Sources map[string][]byte
	Blobs   map[string]string

	Images []Image
	Units  []Unit
	// Objects are in the order in which profiles number them.
	Objects []Object
	// LeftEarly identifies the profiles of tests that left a function without returning, as exit
	// and exceptions do. Clang then shows no count for some of the functions that were under way.
	LeftEarly map[uint64]bool

	// Failing says that a test failed.
	Failing bool

	// Folders gives the mark that stands for each folder of this copy and of earlier ones, whose objects a build may reuse.
	Folders map[string]string
	// Setup identifies the compiler and the settings of the tests, and is empty if the code may not follow from the units.
	// Scope names the folder of the cache that holds the results.
	Setup, Scope string
}

// Image is a program or a shared library.
type Image struct {
	Name string
	// Link identifies all that the linker got but the units, and Inputs lists its files in order.
	Link   ID
	Inputs []string
	// Witnesses are the units of which every run counts something, and that no other image holds.
	Witnesses []int
}

// Unit is a compiled source.
type Unit struct {
	Name string
	// Images are those that hold the unit, and the programs that load one of them.
	Images  []int
	Symbols []Symbol
	Startup Startup
}

// Symbol is a global name of a piece of code or data, or the one name of a local piece.
type Symbol struct {
	Name, Digest ID
	Kind         objfile.Kind
	Global, Weak bool
}

// Startup is what a unit's static initialisers can do.
type Startup struct {
	// Sets lists the variables within their reach.
	Sets []ID
	// Runs identifies the project's functions that they run, which every test covers.
	Runs ID
	// Unbounded says how they can do more than set those variables, if they can.
	Unbounded string
}

// Object is the counted functions of a unit, in the order of its notes. Its Unit is -1 if that is not known.
type Object struct {
	Unit      int
	Functions []Function
}

// Function is a function with counters.
type Function struct {
	// Name is unique in its unit. Flow is equal for functions whose counters mean the same.
	Name, Flow ID
	// Case marks the body of a framework's case.
	Global, Case bool
}

// ID is a short digest, which stands for a name or a content.
type ID uint64

func idOf(words ...string) ID {
	hash := fnv.New64a()
	for _, word := range words {
		hash.Write(append([]byte(word), 0))
	}
	return ID(hash.Sum64())
}

func profileID(p gcov.Profile) uint64 {
	sum := sha256.Sum256(p)
	return binary.LittleEndian.Uint64(sum[:])
}

func records(p gcov.Profile) iter.Seq2[gcov.Record, error] {
	return func(yield func(gcov.Record, error) bool) {
		for len(p) > 0 {
			next, rest, err := p.Next()
			if !yield(next, err) || err != nil {
				return
			}
			p = rest
		}
	}
}
