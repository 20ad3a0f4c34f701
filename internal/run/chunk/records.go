package chunk

import (
	"bytes"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
)

// Records are gathered a window of tests at a time. Each chunk is read once
// for a window, so memory is bounded however the suite was reordered.
const (
	windowBytes    = 32 << 20
	recordOverhead = 48
)

// Each visits, in order, the tests that have a record.
func (s *Store) Each(visit func(test int, r Record) error) error {
	for first := 0; first < len(s.keys); {
		places := s.window(first)
		records, err := s.gather(places)
		for i := 0; err == nil && i < len(places); i++ {
			if places[i].chunk != nil {
				err = visit(first+i, records[i])
			}
		}
		if err != nil {
			return err
		}
		first += len(places)
	}
	return nil
}

// Records yields the record of every test, in order.
func (s *Store) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for first := 0; first < len(s.keys); {
			places := s.window(first)
			records, err := s.gather(places)
			if missing := slices.Index(places, place{}); missing >= 0 {
				err = fmt.Errorf("test %d has not been run", first+missing+1)
			}
			if err != nil {
				yield(Record{}, err)
				return
			}
			for _, r := range records {
				if !yield(r, nil) {
					return
				}
			}
			first += len(places)
		}
	}
}

func (s *Store) window(first int) []place {
	s.mu.Lock()
	defer s.mu.Unlock()
	end := first
	for size := 0; end < len(s.places) && size < windowBytes; end++ {
		if c := s.places[end].chunk; c != nil {
			size += c.recordSize + recordOverhead
		}
	}
	return slices.Clone(s.places[first:end])
}

func (s *Store) gather(places []place) ([]Record, error) {
	wanted := map[*chunk][]int{}
	for i, p := range places {
		if p.chunk != nil {
			wanted[p.chunk] = append(wanted[p.chunk], i)
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	gathered := make([]Record, len(places))
	for c, tests := range wanted {
		records, err := s.load(c)
		if err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", filepath.Join(s.dir, c.name), err)
		}
		mostlyWanted := 2*len(tests) >= len(records)
		// A few values are copied, so that the rest of the chunk can be freed. Tests that shared a value share its copy.
		copies := map[*byte][]byte{}
		for _, i := range tests {
			r := records[places[i].record]
			if len(r.Value) > 0 && !mostlyWanted {
				at := &r.Value[0]
				if copies[at] == nil {
					copies[at] = bytes.Clone(r.Value)
				}
				r.Value = copies[at]
			}
			gathered[i] = r
		}
	}
	return gathered, nil
}

func (s *Store) load(c *chunk) ([]Record, error) {
	f, err := s.read(c.name)
	if err != nil {
		return nil, err
	}
	if f.count != c.count {
		return nil, errMalformed
	}
	return f.records()
}
