package artifact

import (
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/kill"
	"covpipe/internal/mutant/mutate"
	"covpipe/internal/mutant/operator"
)

// Mutants is the mutants of a program, with the tests that kill them.
var Mutants = whole(Format[storedMutation]{Name: "mutants", Version: 1}, packMutation, unpackMutation)

// Mutation is the mutants that a suite was tried on, with what is needed to try them again.
type Mutation struct {
	*mutant.Result
	Options mutate.Options
	// First lists the tests that were tried before all others.
	First []int
	// ID is that of the job, and Cache its folder within covpipe's own.
	ID, Cache string
}

type storedMutation struct {
	Mutants []storedMutant        `cbor:"Mutants"`
	Sources map[string][]byte     `cbor:"Sources"`
	Options storedMutationOptions `cbor:"Options"`
	ID      string                `cbor:"ID"`
	Cache   string                `cbor:"Cache"`
	First   []int                 `cbor:"First,omitempty"`
}

type storedMutationOptions struct {
	Operators []operator.Name `cbor:"Operators"`
	Include   []string        `cbor:"Include"`
	Exclude   []string        `cbor:"Exclude"`
	SkipCalls []string        `cbor:"SkipCalls,omitempty"`
	Limit     int             `cbor:"Limit"`
	Seed      uint64          `cbor:"Seed"`
	Compare   kill.Compare    `cbor:"Compare"`
}

type storedMutant struct {
	Path        string         `cbor:"1,keyasint"`
	Start       storedPosition `cbor:"2,keyasint"`
	End         storedPosition `cbor:"3,keyasint"`
	Operator    string         `cbor:"4,keyasint"`
	Original    string         `cbor:"5,keyasint"`
	Replacement string         `cbor:"6,keyasint"`
	Status      string         `cbor:"7,keyasint"`
	KilledBy    []int          `cbor:"8,keyasint,omitempty"`
	TimedOut    bool           `cbor:"9,keyasint,omitempty"`
	Guarded     string         `cbor:"10,keyasint,omitempty"`
}

type storedPosition struct {
	Offset int `cbor:"1,keyasint"`
	Line   int `cbor:"2,keyasint"`
	Column int `cbor:"3,keyasint"`
}

func packMutation(m *Mutation) storedMutation {
	mutants := each(m.Mutants, func(m mutant.Mutant) storedMutant {
		return storedMutant{
			Path: m.Path, Start: storedPosition(m.Start), End: storedPosition(m.End), Operator: m.Operator,
			Original: m.Original, Replacement: m.Replacement, Status: string(m.Status), KilledBy: m.KilledBy,
			TimedOut: m.TimedOut, Guarded: m.Guarded,
		}
	})
	return storedMutation{
		Mutants: mutants, Sources: m.Sources, Options: storedMutationOptions(m.Options), First: m.First, ID: m.ID, Cache: m.Cache,
	}
}

func unpackMutation(s storedMutation) *Mutation {
	mutants := each(s.Mutants, func(m storedMutant) mutant.Mutant {
		return mutant.Mutant{
			Path: m.Path, Start: mutant.Position(m.Start), End: mutant.Position(m.End), Operator: m.Operator,
			Original: m.Original, Replacement: m.Replacement, Status: mutant.Status(m.Status), KilledBy: m.KilledBy,
			TimedOut: m.TimedOut, Guarded: m.Guarded,
		}
	})
	result := &mutant.Result{Mutants: mutants, Sources: s.Sources}
	return &Mutation{Result: result, Options: mutate.Options(s.Options), First: s.First, ID: s.ID, Cache: s.Cache}
}
