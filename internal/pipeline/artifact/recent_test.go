package artifact

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"covpipe/internal/lists"
	"covpipe/internal/suite"
)

func TestASeriesInMemoryIsWhatItsFileHolds(t *testing.T) {
	write := func(prefix string) (dir string, names []string) {
		dir, tests := t.TempDir(), make([]suite.Test, leastRecentItems)
		for i := range tests {
			tests[i].Name = prefix + strconv.Itoa(i)
			names = append(names, tests[i].Name)
		}
		if err := Suite.Write(dir, suite.Of(suite.Lines, tests)); err != nil {
			t.Fatal(err)
		}
		return dir, names
	}
	read := func(dir string) (names []string, err error) {
		for test, err := range suiteTests.read(dir, leastRecentItems, unpackTest) {
			if err != nil {
				return nil, err
			}
			names = append(names, test.Name)
		}
		return names, nil
	}
	earlier, earlierNames := write("a")
	last, lastNames := write("b")
	inMemory := func(dir string) bool { return recall[lists.Blocks[storedTest]](suiteTests.path(dir)) != nil }
	if inMemory(earlier) || !inMemory(last) {
		t.Error("the last series, and no other, should be in memory")
	}
	for dir, want := range map[string][]string{earlier: earlierNames, last: lastNames} {
		if got, err := read(dir); err != nil || !slices.Equal(got, want) {
			t.Errorf("read %q..., want %q... (%v)", got[:min(len(got), 1)], want[0], err)
		}
	}
	if err := os.Truncate(suiteTests.path(last), 100); err != nil {
		t.Fatal(err)
	}
	if _, err := read(last); err == nil {
		t.Error("memory hides that the file is damaged")
	}
}

func TestSkippingTestsLeavesTheOthersInTheirPlaces(t *testing.T) {
	dir := t.TempDir()
	tests := []suite.Test{{Name: "a"}, {Name: "b", Command: suite.Command{Program: "p", Args: []string{"x"}}}, {Name: "c"}}
	if err := Suite.Write(dir, suite.Of(suite.Commands, tests)); err != nil {
		t.Fatal(err)
	}
	stored, err := Suite.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for test, err := range stored.Skipping(func(index int) bool { return []bool{false, true, false}[index] }) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, test.Name)
	}
	if !slices.Equal(names, []string{"a", "", "c"}) {
		t.Errorf("got %q", names)
	}
}
