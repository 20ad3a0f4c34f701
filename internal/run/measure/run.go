package measure

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/unmeasured"
)

// Run is what a test counted.
type Run struct {
	// Unmeasured is why there are no counters.
	Unmeasured unmeasured.Reason
	// Failed says that a test with a verdict did not pass.
	Failed bool
	// Partial says that one of the test's processes lost its counters, so that the test may cover more than its profiles show.
	Partial bool
	// Status is the exit status of the test's own command, or the first that was not zero among its repeats.
	Status uint8
	// Profiles are the distinct ones among the test's repeats, sorted.
	Profiles []gcov.Profile
}

// Measured reports whether the run has counters.
func (r Run) Measured() bool { return r.Unmeasured == unmeasured.None }

// Fails counts a crash as a failure, also of a mere input.
func (r Run) Fails() bool { return r.Failed || r.Unmeasured.IsCrash() }

// Result is a Run and the mean time of its repeats.
type Result struct {
	Run
	Time time.Duration
}

func (r *Run) add(profile gcov.Profile) {
	if at, known := slices.BinarySearchFunc(r.Profiles, profile, compareProfiles); !known {
		r.Profiles = slices.Insert(r.Profiles, at, profile)
	}
}

func compareProfiles(a, b gcov.Profile) int { return bytes.Compare(a, b) }

// agrees leaves out the exit status, which is chance where main returns no value.
func (r Run) agrees(other Run) bool {
	return r.Unmeasured == other.Unmeasured && r.Failed == other.Failed && r.Partial == other.Partial &&
		slices.CompareFunc(r.Profiles, other.Profiles, compareProfiles) == 0
}

// An encoded Run is a byte of these flags, then the status if it has one, then
// its reason and each of its profiles, all behind their lengths.
const (
	failedFlag = 1 << iota
	statusFlag
	partialFlag
	knownFlags = 1<<iota - 1
)

// Encode gives the one form in which a run is stored. Equal runs have equal bytes.
func (r Run) Encode() []byte {
	size := 8 + len(r.Unmeasured.String())
	for _, profile := range r.Profiles {
		size += len(profile) + 4
	}
	data := make([]byte, 1, size)
	if r.Failed {
		data[0] |= failedFlag
	}
	if r.Partial {
		data[0] |= partialFlag
	}
	if r.Status != 0 {
		data[0] |= statusFlag
		data = append(data, r.Status)
	}
	data = appendField(data, r.Unmeasured.String())
	for _, profile := range r.Profiles {
		data = appendField(data, profile)
	}
	return data
}

var errMalformedRun = errors.New("a stored result is malformed; run again with --force")

// DecodeRun reads what Encode wrote. The run's profiles are parts of data.
func DecodeRun(data []byte) (Run, error) {
	if len(data) < 2 || data[0]&^knownFlags != 0 {
		return Run{}, errMalformedRun
	}
	r, rest := Run{Failed: data[0]&failedFlag != 0, Partial: data[0]&partialFlag != 0}, data[1:]
	if data[0]&statusFlag != 0 {
		r.Status, rest = rest[0], rest[1:]
	}
	reason, rest, ok := cutField(rest)
	r.Unmeasured = unmeasured.Parse(string(reason))
	for ok && len(rest) > 0 {
		var profile []byte
		profile, rest, ok = cutField(rest)
		r.Profiles = append(r.Profiles, profile)
	}
	if !ok {
		return Run{}, errMalformedRun
	}
	return r, nil
}

func appendField[T ~string | ~[]byte](data []byte, field T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(field))), field...)
}

func cutField(data []byte) (field, rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)-n) {
		return nil, nil, false
	}
	end := n + int(size)
	return data[n:end:end], data[end:], true
}
