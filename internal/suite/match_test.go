package suite

import (
	"slices"
	"strings"
	"testing"
)

func TestMatchTakesNamesAndGlobs(t *testing.T) {
	s := Of(Files, []Test{{Name: "a[1]"}, {Name: "a1"}, {Name: "seeds/x.ini"}, {Name: "seeds/deep/y.ini"}, {Name: "a1"}})
	for pattern, want := range map[string][]int{"a[1]": {0}, "a1": {1}, "a?": {1, 4}, "*.ini": {2, 3}, "seeds/**/x.ini": {2}} {
		if got, err := s.Match([]string{pattern}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v (%v), want %v", pattern, got, err, want)
		}
	}
	if _, err := s.Match([]string{"a1", "b*"}); err == nil || !strings.Contains(err.Error(), `"b*" names no test`) {
		t.Errorf("a pattern without a match gave %v", err)
	}
}
