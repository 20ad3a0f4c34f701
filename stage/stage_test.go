package stage

import (
	"slices"
	"testing"
	"time"
)

func TestAnOutputFolderThatHoldsTheProjectIsNotOurOwn(t *testing.T) {
	for output, want := range map[string][]string{"/p/out": {"/p/store", "/p/out"}, "/p": {"/p/store"}, "/": {"/p/store"}} {
		if got := NewEnv("/p", "/p/store", output).Own(); !slices.Equal(got, want) {
			t.Errorf("with the output in %s, got %v", output, got)
		}
	}
}

func TestScalarsNeedAnAmountAboveZero(t *testing.T) {
	var d Duration
	var s Size
	for _, text := range []string{"", "0", "-1s", "5 parsecs", "99EiB"} {
		if d.UnmarshalText([]byte(text)) == nil || s.UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	if d.UnmarshalText([]byte("1m30s")) != nil || s.UnmarshalText([]byte("2KiB")) != nil || d != Duration(90*time.Second) || s != 2048 {
		t.Errorf("got %v and %v", d, s)
	}
}
