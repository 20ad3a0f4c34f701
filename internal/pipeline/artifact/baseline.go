package artifact

import "covpipe/internal/cover/impact"

// Baseline is the project as it was when its tests ran.
var Baseline = whole(Format[storedBaseline]{Name: "baseline", Version: 1}, packBaseline, unpackBaseline)

type storedBaseline struct {
	Sources   []storedSource     `cbor:"Sources"`
	Objects   []storedSignatures `cbor:"Objects"`
	Files     storedInventory    `cbor:"Files"`
	Readers   map[string][]int32 `cbor:"Readers"`
	Listings  map[string]string  `cbor:"Listings"`
	Imprecise string             `cbor:"Imprecise"`
	LeftEarly map[uint64]bool    `cbor:"LeftEarly"`
	Setup     string             `cbor:"Setup"`
	Scope     string             `cbor:"Scope"`
}

type storedSource struct {
	Path   string        `cbor:"Path"`
	Text   []byte        `cbor:"Text"`
	Starts []storedPlace `cbor:"Starts"`
	Code   []storedPlace `cbor:"Code"`
}

type storedPlace struct {
	_              struct{} `cbor:",toarray"`
	Line, Function int
}

type storedSignatures struct {
	First      int      `cbor:"First"`
	Signatures []uint64 `cbor:"Signatures"`
}

type storedInventory struct {
	Digests map[string]string `cbor:"Digests"`
	Wide    bool              `cbor:"Wide"`
	Skipped []string          `cbor:"Skipped"`
}

func packBaseline(b *impact.Baseline) storedBaseline {
	place := func(p impact.Place) storedPlace { return storedPlace{Line: p.Line, Function: p.Function} }
	return storedBaseline{
		Sources: each(b.Sources, func(s impact.Source) storedSource {
			return storedSource{s.Path, s.Text, each(s.Starts, place), each(s.Code, place)}
		}),
		Objects: each(b.Objects, func(o impact.Object) storedSignatures { return storedSignatures(o) }),
		Files:   storedInventory(b.Files), Readers: b.Readers, Listings: b.Listings,
		Imprecise: b.Imprecise, LeftEarly: b.LeftEarly, Setup: b.Setup, Scope: b.Scope,
	}
}

func unpackBaseline(b storedBaseline) *impact.Baseline {
	place := func(p storedPlace) impact.Place { return impact.Place{Line: p.Line, Function: p.Function} }
	return &impact.Baseline{
		Sources: each(b.Sources, func(s storedSource) impact.Source {
			return impact.Source{Path: s.Path, Text: s.Text, Starts: each(s.Starts, place), Code: each(s.Code, place)}
		}),
		Objects: each(b.Objects, func(o storedSignatures) impact.Object { return impact.Object(o) }),
		Files:   impact.Inventory(b.Files), Readers: b.Readers, Listings: b.Listings,
		Imprecise: b.Imprecise, LeftEarly: b.LeftEarly, Setup: b.Setup, Scope: b.Scope,
	}
}
