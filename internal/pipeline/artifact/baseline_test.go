package artifact

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/cover/impact"
)

// Here nil and empty differ: an empty source is known, and a project without files is listed.
func TestABaselineReadsBackExactly(t *testing.T) {
	want := &impact.Baseline{
		Sources: []impact.Source{
			{Path: "a.c", Text: []byte("int f();"), Starts: []impact.Place{{Line: 1, Function: 2}}, Code: []impact.Place{{Line: 3}}},
			{Path: "empty.h", Text: []byte{}}, {Path: "unknown.h"},
		},
		Objects: []impact.Object{{First: 2, Signatures: []uint64{1 << 63}}},
		Files:   impact.Inventory{Digests: map[string]string{}, Wide: true, Skipped: []string{"prog"}},
		Readers: map[string][]int32{"in.txt": {0, 4}, "watched": nil}, LeftEarly: map[uint64]bool{7: true},
		Listings: map[string]string{"t": "c3"}, Imprecise: "-O2", Setup: "a1", Scope: "b2",
	}
	dir := t.TempDir()
	if err := Baseline.Write(dir, want); err != nil {
		t.Fatal(err)
	}
	got, err := Baseline.Read(dir)
	if difference := cmp.Diff(want, got); err != nil || difference != "" {
		t.Errorf("%v\n%s", err, difference)
	}
}
