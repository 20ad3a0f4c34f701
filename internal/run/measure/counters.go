package measure

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/gcov"
	"covpipe/internal/run/process"
)

// counterReader knows the shape of every object's counters.
type counterReader struct {
	objects []build.Object
	notes   []*gcov.Notes
}

func newCounterReader(objects []build.Object) (*counterReader, error) {
	r := &counterReader{objects: objects}
	for _, object := range objects {
		data, err := os.ReadFile(object.Notes)
		if err != nil {
			return nil, err
		}
		notes, err := gcov.ReadNotes(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", object.Notes, err)
		}
		r.notes = append(r.notes, notes)
	}
	return r, nil
}

// memoBytes bounds the profiles that one worker remembers.
const memoBytes = 2 << 20

// profileMemo spares one worker from converting the same counters twice.
type profileMemo struct {
	// untouched holds, by object, what its file is like when none of its code ran.
	untouched map[int][]byte
	profiles  map[string]gcov.Profile
	size      int
	key       []byte
	touched   []process.File
}

// profile converts a run's files. The result is shared and must not be changed.
func (m *profileMemo) profile(r *counterReader, files []process.File) (gcov.Profile, error) {
	m.key, m.touched = m.key[:0], m.touched[:0]
	for _, file := range files {
		if idle, known := m.untouched[file.Index]; !known || !bytes.Equal(idle, file.Data) {
			m.touched = append(m.touched, file)
			m.key = binary.AppendUvarint(binary.AppendUvarint(m.key, uint64(file.Index)), uint64(len(file.Data)))
			m.key = append(m.key, file.Data...)
		}
	}
	if profile, known := m.profiles[string(m.key)]; known {
		return profile, nil
	}
	profile, err := m.convert(r)
	if err != nil {
		return nil, err
	}
	if m.size += len(m.key) + len(profile); m.profiles == nil || m.size > memoBytes {
		m.profiles, m.size = map[string]gcov.Profile{}, len(m.key)+len(profile)
	}
	m.profiles[string(m.key)] = profile
	return profile, nil
}

func (m *profileMemo) convert(r *counterReader) (gcov.Profile, error) {
	profile := gcov.Profile{}
	for _, file := range m.touched {
		longer, err := r.notes[file.Index].AppendProfile(profile, file.Index, file.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r.objects[file.Index].Counters, err)
		}
		if len(longer) == len(profile) {
			if m.untouched == nil {
				m.untouched = map[int][]byte{}
			}
			m.untouched[file.Index] = bytes.Clone(file.Data)
		}
		profile = longer
	}
	return profile, nil
}
