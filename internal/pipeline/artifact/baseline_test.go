package artifact

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/cc/objfile"
	"covpipe/internal/cover/impact"
)

func TestABaselineReadsBackExactly(t *testing.T) {
	want := &impact.Baseline{
		Sources: map[string][]byte{"a.c": []byte("int f();"), "empty.h": {}}, Blobs: map[string]string{"a.c": "e69d"},
		Images: []impact.Image{{Name: "prog", Link: 1 << 63, Inputs: []string{"a.o"}, Witnesses: []int{0}}},
		Units: []impact.Unit{{
			Name: "a.c", Images: []int{0}, Symbols: []impact.Symbol{{Name: 1, Digest: 2, Kind: objfile.Variable, Global: true}},
			Startup: impact.Startup{Sets: []impact.ID{1}, Runs: 3, Unbounded: "uses puts"},
		}},
		Objects:   []impact.Object{{Unit: -1, Functions: []impact.Function{{Name: 4, Flow: 5, Case: true}}}},
		LeftEarly: map[uint64]bool{7: true}, Folders: map[string]string{"/p": "."}, Setup: "a1", Scope: "b2",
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

// The file is what the last release wrote for a program of one source.
func TestABaselineOfFormat1KeepsItsSources(t *testing.T) {
	got, err := Baseline.Read("testdata/baseline-1")
	if err != nil || string(got.Sources["p.c"]) != "int main(void) { return 0; }\n" || got.Scope == "" || got.Setup != "" {
		t.Errorf("got %+v, %v", got, err)
	}
}
