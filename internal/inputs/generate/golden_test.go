package generate_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/inputs/generate"
	"covpipe/internal/inputs/value"
)

var otherTypes = value.Input(
	value.FloatField(-2.5, 1000), value.StringField(1, 6, "abcé0"),
	value.ChoiceField("add", "del", "quit"), value.ListField(0, 4, value.IntField(-9, 99)),
)

// The values come from a separate implementation in Python.
func TestGoldenValues(t *testing.T) {
	twoInts := value.Input(ints(2))
	for _, c := range []struct {
		scheme string
		fields *value.Field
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
		if got := lines(c.scheme, generate.Spec{Seed: 1, Input: c.fields}, 3); !slices.Equal(got, c.want) {
			t.Errorf("%s gives %q, want %q", c.scheme, got, c.want)
		}
	}
}

// These digests are recorded, not derived: they notice a platform or Go
// version that makes other tests. A change that is meant to alter the tests
// needs new digests, and a new version of the generate-inputs stage.
func TestGoldenSuites(t *testing.T) {
	floats := value.Input(value.Repeat(3, value.FloatField(-1e6, 1e6)))
	for _, c := range []struct {
		scheme string
		fields *value.Field
		want   string
	}{
		{"uniform", otherTypes, "2ab6265181af59f0"},
		{"boundary", otherTypes, "df5a03b5c1a69825"},
		{"mixed", otherTypes, "68416384c4da3c45"},
		{"mixed", floats, "18b58c0434d8274e"},
		{"mixed", value.Input(ints(3)), "a3705ae5b8b3821b"},
	} {
		tests := lines(c.scheme, generate.Spec{Seed: 1, Input: c.fields, Literals: awkward.Literals}, 1000)
		if got := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(tests, "\n")))); got != c.want {
			t.Errorf("%s has the digest %s, want %s", c.scheme, got, c.want)
		}
	}
}

func TestSplit433RefusesWhatItCannotMake(t *testing.T) {
	for _, field := range []*value.Field{value.Repeat(2, value.IntField(0, 99)), otherTypes.Item(0), otherTypes.Item(3)} {
		err := generate.SchemeNamed("split-433").Check(field)
		if err == nil || !strings.Contains(err.Error(), "split-433 makes") {
			t.Errorf("a %s gets the error %v, want one that says what the scheme makes", field.Type, err)
		}
	}
}
