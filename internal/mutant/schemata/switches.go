package schemata

import (
	"errors"
	"fmt"
	"os"

	"github.com/bits-and-blooms/bitset"
)

// The program reads these variables when it first meets a switch. See covpipe-mutants.h.
// All their values are of one length, so that a program's stack lies alike in every run.
const (
	mutantVariable = "COVPIPE_MUTANT="
	traceVariable  = "COVPIPE_TRACE="
)

// The settings of the switches that turn no mutant on.
const (
	Off = mutantVariable + "off     "
	// Reaching traces the mutants that a test reaches, and Probing also those that it infects.
	Reaching = mutantVariable + "reach   "
	Probing  = mutantVariable + "probe   "
)

// On is the variable that turns a mutant on.
func On(id int) string { return fmt.Sprintf("%s%08d", mutantVariable, id) }

// Trace is a file in which a test marks mutants.
type Trace struct {
	file          *os.File
	marks, zeroes []byte
}

// NewTrace makes a trace for so many mutants in dir, which must be absolute.
func NewTrace(dir string, mutants int) (*Trace, error) {
	file, err := os.Create(dir + "/trace")
	if err != nil {
		return nil, err
	}
	t := &Trace{file: file, marks: make([]byte, 2*mutants), zeroes: make([]byte, 2*mutants)}
	if _, err := file.Write(t.zeroes); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return t, nil
}

// Variable tells a program where the trace is.
func (t *Trace) Variable() string { return traceVariable + t.file.Name() }

// Marks are what a test has done to the mutants.
type Marks struct {
	Reached, Infected *bitset.BitSet
	// Traits has so many sets of mutants in a row: those that it infected at all, more than once and often,
	// and those that it infected when it first and when it last reached them.
	Traits *bitset.BitSet
}

// Traits is the number of sets in Marks.Traits.
const Traits = 5

// Take returns the marks that were made since it was last called.
func (t *Trace) Take() (Marks, error) {
	const atFirst, atLast, often = 2, 4, 16
	if _, err := t.file.ReadAt(t.marks, 0); err != nil {
		return Marks{}, err
	}
	mutants := uint(len(t.marks) / 2)
	m := Marks{bitset.New(mutants), bitset.New(mutants), bitset.New(Traits * mutants)}
	for id := range mutants {
		if when, times := t.marks[2*id], t.marks[2*id+1]; when != 0 {
			m.Reached.Set(id)
			m.Infected.SetTo(id, times > 0)
			for trait, has := range [Traits]bool{times > 0, times > 1, times >= often, when&atFirst != 0, when&atLast != 0} {
				m.Traits.SetTo(uint(trait)*mutants+id, has)
			}
		}
	}
	_, err := t.file.WriteAt(t.zeroes, 0)
	return m, err
}

// Close closes the file.
func (t *Trace) Close() error { return t.file.Close() }
