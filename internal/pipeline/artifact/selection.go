package artifact

import "covpipe/internal/setcover"

// Selection is the tests that a reducer picked.
var Selection = whole(Format[storedSelection]{Name: "selection", Version: 1}, packSelection, unpackSelection)

type storedSelection struct {
	storedPick
	Algorithm       string        `cbor:"Algorithm"`
	Unit            setcover.Unit `cbor:"Unit"`
	K               int           `cbor:"K"`
	Budget          int64         `cbor:"Budget"`
	Required        int           `cbor:"Required,omitempty"`
	Held            int           `cbor:"Unmeasured,omitempty"`
	OwnCosts        []int64       `cbor:"OwnCosts,omitempty"`
	Additions       []int         `cbor:"Additions,omitempty"`
	FewestAdditions bool          `cbor:"FewestAdditions,omitempty"`
}

type storedPick struct {
	Tests     []int              `cbor:"Tests"`
	Gains     []int              `cbor:"Gains"`
	Covered   int                `cbor:"Covered"`
	Cost      int64              `cbor:"Cost"`
	Objective setcover.Objective `cbor:"Objective"`
	Bound     int64              `cbor:"Bound"`
	Optimal   bool               `cbor:"Optimal"`
	TimedOut  bool               `cbor:"TimedOut"`
}

func packSelection(s setcover.Selection) storedSelection {
	return storedSelection{
		storedPick: storedPick(s.Pick), Algorithm: s.Algorithm, Unit: s.Unit, K: s.K, Budget: s.Budget,
		Required: s.Required, Held: s.Held, OwnCosts: s.OwnCosts,
		Additions: s.Additions.Tests, FewestAdditions: s.Additions.Fewest,
	}
}

func unpackSelection(s storedSelection) setcover.Selection {
	return setcover.Selection{
		Pick: setcover.Pick(s.storedPick), Algorithm: s.Algorithm, Unit: s.Unit, K: s.K, Budget: s.Budget,
		Required: s.Required, Held: s.Held, OwnCosts: s.OwnCosts,
		Additions: setcover.Additions{Tests: s.Additions, Fewest: s.FewestAdditions},
	}
}
