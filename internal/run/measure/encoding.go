package measure

import (
	"encoding/binary"
	"errors"
	"slices"

	"covpipe/internal/cc/gcov"
)

// A stored Run is a byte that says whether it failed, then its reason and each
// of its profiles, all behind their lengths.

func (r Run) encode() []byte {
	data := make([]byte, 1, 128)
	if r.Failed {
		data[0] = 1
	}
	data = append(binary.AppendUvarint(data, uint64(len(r.Unmeasured))), r.Unmeasured...)
	for _, profile := range r.Profiles {
		data = append(binary.AppendUvarint(data, uint64(len(profile))), profile...)
	}
	return data
}

var errMalformedRun = errors.New("a stored result is malformed; run again with --force")

func decodeRun(data []byte) (Run, error) {
	var fields []gcov.Profile
	for rest := data[min(len(data), 1):]; len(rest) > 0; {
		size, n := binary.Uvarint(rest)
		if n <= 0 || size > uint64(len(rest)-n) {
			return Run{}, errMalformedRun
		}
		end := n + int(size)
		fields, rest = append(fields, slices.Clip(rest[n:end])), rest[end:]
	}
	if len(fields) == 0 {
		return Run{}, errMalformedRun
	}
	r := Run{Failed: data[0] == 1, Unmeasured: string(fields[0])}
	if len(fields) > 1 {
		r.Profiles = fields[1:]
	}
	return r, nil
}
