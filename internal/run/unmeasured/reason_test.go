package unmeasured

import "testing"

// The texts are those that the releases stored.
func TestStoredReasonsKeepTheirMeaning(t *testing.T) {
	for _, c := range []struct {
		stored           string
		want             Reason
		crash, transient bool
	}{
		{"", None, false, false},
		{"timeout", Timeout, true, true},
		{"memory", Memory, true, false},
		{"SIGKILL", Killed, true, true},
		{"SIGABRT", Aborted, true, false},
		{"signal 40", Signal("signal 40"), true, false},
		{"LeakSanitizer: detected memory leaks", Sanitizer("LeakSanitizer", "detected memory leaks"), true, false},
		{"failed fixture", FailedFixture, false, false},
		{"no counters", NoCounters, false, false},
		{"damaged counters", DamagedCounters, false, false},
		{"negative count", NegativeCount, false, false},
		{"too much output", Other("too much output"), false, false},
		{"missing input AddressSanitizer: SIGSEGV", Other("missing input AddressSanitizer: SIGSEGV"), false, false},
	} {
		got := Parse(c.stored)
		if got != c.want || got.String() != c.stored || got.IsCrash() != c.crash || got.IsTransient() != c.transient {
			t.Errorf("%q is read as %#v", c.stored, got)
		}
	}
}
