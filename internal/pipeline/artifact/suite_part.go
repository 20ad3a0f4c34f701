package artifact

import "covpipe/internal/suite"

// storedPart is a suite.Case.
type storedPart struct {
	Of       string              `cbor:"1,keyasint"`
	Filter   *storedFilter       `cbor:"2,keyasint,omitempty"`
	Function *storedCaseFunction `cbor:"3,keyasint,omitempty"`
	Record   *storedRecord       `cbor:"4,keyasint,omitempty"`
}

type storedFilter struct {
	Framework suite.Form `cbor:"1,keyasint"`
	Args      []string   `cbor:"2,keyasint"`
	Declared  []string   `cbor:"3,keyasint,omitempty"`
}

type storedCaseFunction struct {
	ID    string            `cbor:"1,keyasint"`
	Needs []storedNeed      `cbor:"2,keyasint,omitempty"`
	Drop  []storedInsertion `cbor:"3,keyasint"`
}

type storedInsertion struct {
	File   string `cbor:"1,keyasint"`
	Digest string `cbor:"2,keyasint"`
	Offset int    `cbor:"3,keyasint"`
	Text   string `cbor:"4,keyasint"`
}

type storedNeed struct {
	Name string `cbor:"1,keyasint"`
	ID   string `cbor:"2,keyasint"`
}

type storedRecord struct {
	Line   int    `cbor:"1,keyasint"`
	Start  int    `cbor:"2,keyasint,omitempty"`
	End    int    `cbor:"3,keyasint"`
	Gap    string `cbor:"4,keyasint,omitempty"`
	Marked bool   `cbor:"5,keyasint,omitempty"`
}

func packPart(c *suite.Case) *storedPart {
	if c == nil {
		return nil
	}
	part := &storedPart{Of: c.Of, Filter: (*storedFilter)(c.Filter), Record: (*storedRecord)(c.Record)}
	if f := c.Function; f != nil {
		part.Function = &storedCaseFunction{
			ID: f.ID, Drop: each(f.Drop, func(e suite.Edit) storedInsertion { return storedInsertion(e) }),
			Needs: each(f.Needs, func(n suite.NeededFunction) storedNeed { return storedNeed(n) }),
		}
	}
	return part
}

func unpackPart(part *storedPart) *suite.Case {
	if part == nil {
		return nil
	}
	c := &suite.Case{Of: part.Of, Filter: (*suite.Filter)(part.Filter), Record: (*suite.Record)(part.Record)}
	if f := part.Function; f != nil {
		c.Function = &suite.Function{
			ID: f.ID, Drop: each(f.Drop, func(e storedInsertion) suite.Edit { return suite.Edit(e) }),
			Needs: each(f.Needs, func(n storedNeed) suite.NeededFunction { return suite.NeededFunction(n) }),
		}
	}
	return c
}
