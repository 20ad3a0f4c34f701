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

// Records yields the record of every test, in order.
func (s *Store) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for first := 0; first < len(s.keys); {
			records, err := s.gather(first, s.window(first))
			if err != nil {
				yield(Record{}, err)
				return
			}
			for _, r := range records {
				if !yield(r, nil) {
					return
				}
			}
			first += len(records)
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

func (s *Store) gather(first int, places []place) ([]Record, error) {
	wanted := map[*chunk][]int{}
	for i, p := range places {
		if p.chunk == nil {
			return nil, fmt.Errorf("test %d has not been run", first+i+1)
		}
		wanted[p.chunk] = append(wanted[p.chunk], i)
	}
	gathered := make([]Record, len(places))
	for c, tests := range wanted {
		records, err := s.load(c)
		if err != nil {
			return nil, fmt.Errorf("%s is damaged: %w", filepath.Join(s.dir, c.name), err)
		}
		// Copies let the rest of the chunk go; tests that shared a value still do.
		copies := map[*byte][]byte{}
		for _, i := range tests {
			r := records[places[i].record]
			if len(r.Value) > 0 {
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
