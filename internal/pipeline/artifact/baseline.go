package artifact

import (
	"covpipe/internal/cc/objfile"
	"covpipe/internal/cover/impact"
)

// Baseline is the project as it was when its tests ran.
var Baseline = whole(
	Format[storedBaseline]{Name: "baseline", Version: 2, Older: map[int]Migration[storedBaseline]{1: Migrate(upgradeBaseline)}},
	packBaseline, unpackBaseline,
)

type storedBaseline struct {
	Sources   map[string][]byte `cbor:"Sources"`
	Blobs     map[string]string `cbor:"Blobs"`
	Images    []storedImage     `cbor:"Images"`
	Units     []storedCode      `cbor:"Units"`
	Objects   []storedCounted   `cbor:"Objects"`
	LeftEarly map[uint64]bool   `cbor:"LeftEarly"`
	Failing   bool              `cbor:"Failing"`
	Folders   map[string]string `cbor:"Folders"`
	Setup     string            `cbor:"Setup"`
	Scope     string            `cbor:"Scope"`
}

type storedImage struct {
	Name      string    `cbor:"Name"`
	Link      impact.ID `cbor:"Link"`
	Inputs    []string  `cbor:"Inputs"`
	Witnesses []int     `cbor:"Witnesses"`
}

type storedCode struct {
	Name    string         `cbor:"Name"`
	Images  []int          `cbor:"Images"`
	Symbols []storedSymbol `cbor:"Symbols"`
	Startup storedStartup  `cbor:"Startup"`
}

type storedSymbol struct {
	_            struct{} `cbor:",toarray"`
	Name, Digest impact.ID
	Kind         objfile.Kind
	Global, Weak bool
}

type storedStartup struct {
	Sets      []impact.ID `cbor:"Sets"`
	Runs      impact.ID   `cbor:"Runs"`
	Unbounded string      `cbor:"Unbounded"`
}

type storedCounted struct {
	Unit      int                     `cbor:"Unit"`
	Functions []storedCountedFunction `cbor:"Functions"`
}

type storedCountedFunction struct {
	_            struct{} `cbor:",toarray"`
	Name, Flow   impact.ID
	Global, Case bool
}

// storedBaselineV1 also described the sources by their tokens, which says nothing of the compiled code.
type storedBaselineV1 struct {
	Sources []struct {
		Path string `cbor:"Path"`
		Text []byte `cbor:"Text"`
	} `cbor:"Sources"`
	Scope string `cbor:"Scope"`
}

// upgradeBaseline leaves Setup empty, so that the next change concerns every test. Any test may have failed.
func upgradeBaseline(old storedBaselineV1) storedBaseline {
	b := storedBaseline{Sources: map[string][]byte{}, Scope: old.Scope, Failing: true}
	for _, s := range old.Sources {
		if s.Text != nil {
			b.Sources[s.Path] = s.Text
		}
	}
	return b
}

func packBaseline(b *impact.Baseline) storedBaseline {
	symbol := func(s impact.Symbol) storedSymbol {
		return storedSymbol{Name: s.Name, Digest: s.Digest, Kind: s.Kind, Global: s.Global, Weak: s.Weak}
	}
	function := func(f impact.Function) storedCountedFunction {
		return storedCountedFunction{Name: f.Name, Flow: f.Flow, Global: f.Global, Case: f.Case}
	}
	return storedBaseline{
		Sources: b.Sources, Blobs: b.Blobs, LeftEarly: b.LeftEarly, Failing: b.Failing, Folders: b.Folders, Setup: b.Setup, Scope: b.Scope,
		Images:  each(b.Images, func(i impact.Image) storedImage { return storedImage(i) }),
		Objects: each(b.Objects, func(o impact.Object) storedCounted { return storedCounted{o.Unit, each(o.Functions, function)} }),
		Units: each(b.Units, func(u impact.Unit) storedCode {
			return storedCode{u.Name, u.Images, each(u.Symbols, symbol), storedStartup(u.Startup)}
		}),
	}
}

func unpackBaseline(b storedBaseline) *impact.Baseline {
	symbol := func(s storedSymbol) impact.Symbol {
		return impact.Symbol{Name: s.Name, Digest: s.Digest, Kind: s.Kind, Global: s.Global, Weak: s.Weak}
	}
	function := func(f storedCountedFunction) impact.Function {
		return impact.Function{Name: f.Name, Flow: f.Flow, Global: f.Global, Case: f.Case}
	}
	return &impact.Baseline{
		Sources: b.Sources, Blobs: b.Blobs, LeftEarly: b.LeftEarly, Failing: b.Failing, Folders: b.Folders, Setup: b.Setup, Scope: b.Scope,
		Images: each(b.Images, func(i storedImage) impact.Image { return impact.Image(i) }),
		Objects: each(b.Objects, func(o storedCounted) impact.Object {
			return impact.Object{Unit: o.Unit, Functions: each(o.Functions, function)}
		}),
		Units: each(b.Units, func(u storedCode) impact.Unit {
			return impact.Unit{Name: u.Name, Images: u.Images, Symbols: each(u.Symbols, symbol), Startup: impact.Startup(u.Startup)}
		}),
	}
}
