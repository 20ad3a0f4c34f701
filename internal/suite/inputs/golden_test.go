package inputs_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/suite/inputs"
)

var otherTypes = []inputs.Field{
	{Type: inputs.Float, Low: -2.5, High: 1000},
	{Type: inputs.String, Min: 1, Max: 6, Alphabet: "abcé0"},
	{Type: inputs.Choice, Of: []string{"add", "del", "quit"}},
	{Type: inputs.List, Max: 4, Item: &inputs.Field{Type: inputs.Int, Min: -9, Max: 99}},
}

// The values come from a separate implementation in Python.
func TestGoldenValues(t *testing.T) {
	twoInts := []inputs.Field{ints(2)}
	for _, c := range []struct {
		scheme string
		fields []inputs.Field
		want   []string
	}{
		{"uniform", twoInts, []string{"831128308 2026223148", "1427479411 330113841", "1720610752 -944280427"}},
		{"split-433", twoInts, []string{"1245382369 -1024112541", "-1498026441 1678005004", "-1587467247 1405224582"}},
		{"boundary", twoInts, []string{"536870913 2147483646", "33 -524287", "-16384 -2147483647"}},
		{"uniform", otherTypes, []string{
			"692.7459193577549 c0b00b add 0", "831.9418525021797 0bca add 1 94", "900.3624361653915 aa quit 1 44",
		}},
		{"boundary", otherTypes, []string{
			"999.9999999999999 ééé add 1 0", "15 abb0b add 1 1", "1.1754943508222875e-38 000000 add 1 -8",
		}},
	} {
		if got := lines(inputs.Spec{Scheme: c.scheme, Seed: 1, Fields: c.fields}, 3); !slices.Equal(got, c.want) {
			t.Errorf("%s gives %q, want %q", c.scheme, got, c.want)
		}
	}
}

// These digests are recorded, not derived: they notice a platform or Go
// version that makes other tests. A change that is meant to alter the tests
// needs new digests, and a new version of the generate-inputs stage.
func TestGoldenSuites(t *testing.T) {
	floats := []inputs.Field{{Type: inputs.Float, Low: -1e6, High: 1e6, Repeat: 3}}
	for _, c := range []struct {
		scheme, source string
		fields         []inputs.Field
		want           string
	}{
		{"uniform", "commands.c", otherTypes, "2ab6265181af59f0"},
		{"boundary", "commands.c", otherTypes, "df5a03b5c1a69825"},
		{"mixed", "commands.c", otherTypes, "1e660a42bcb4f48a"},
		{"mixed", "quadratic.c", floats, "6b454e549ea278a4"},
		{"mixed", "computed.cpp", []inputs.Field{ints(3)}, "3b13cce7c4057bde"},
	} {
		constants, err := inputs.ReadConstants([]string{"testdata/" + c.source})
		if err != nil {
			t.Fatal(err)
		}
		tests := lines(inputs.Spec{Scheme: c.scheme, Seed: 1, Fields: c.fields, Constants: constants}, 1000)
		if got := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(tests, "\n")))); got != c.want {
			t.Errorf("%s on %s has the digest %s, want %s", c.scheme, c.source, got, c.want)
		}
	}
}

func TestSplit433RefusesWhatItCannotMake(t *testing.T) {
	for _, field := range append([]inputs.Field{{Type: inputs.Int, Max: 99}}, otherTypes...) {
		err := inputs.SchemeNamed("split-433").Check(&field)
		if err == nil || !strings.Contains(err.Error(), "split-433 makes") {
			t.Errorf("a %s gets the error %v, want one that says what the scheme makes", field.Type, err)
		}
	}
}
