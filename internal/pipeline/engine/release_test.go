package engine

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// released is a workdir's store and an output folder in one, as the first release wrote them.
const released = "testdata/release-1"

var releasedResult = result{
	Dir: "report-17",
	Basis: basis{
		Version: 2,
		Options: map[string]string{"fail-under": "99"},
		Facts:   map[string]string{"compiler": "gcc 12.2.0"},
		Inputs:  map[string]string{"selection": "a1"},
		Files:   map[string]string{"caf\xe9.c": "b2"},
		Place:   "/lab\n/lab/.covpipe",
	},
	Outputs:   map[string]string{"verification": "c3"},
	Stored:    map[string]string{"verification.head": "d4"},
	Guarded:   map[string]string{"/lab/p.gcno": "e5"},
	Published: []publishedFile{{Name: "bin/p", Digest: "f6", Mode: 0o755}},
	Stdout:    "5 of 1,000 tests\n",
	Rejection: "below fail-under",
}

var releasedLedger = map[string][]string{"bin/p": {"f6"}, "reduced/a b": {"a7", "b8"}}

func TestReleasedManifestOpensWhole(t *testing.T) {
	got, err := store(released).load("report")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(&releasedResult, got); diff != "" {
		t.Error(diff)
	}
}

func TestReleasedLedgerOpensWhole(t *testing.T) {
	got, err := ledgerFormat.Read((&ledger{dir: released}).path())
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(storedLedger{Digests: releasedLedger}, got); diff != "" {
		t.Error(diff)
	}
}
