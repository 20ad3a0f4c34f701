package kill

import (
	"context"
	"encoding/binary"
	"fmt"
	"path/filepath"

	"github.com/fxamacker/cbor/v2"
	"github.com/rs/zerolog"

	"covpipe/internal/run/chunk"
)

// resultsFolder names the version of storedHunt.
const resultsFolder = "searches-v1"

type storedHunt struct {
	Killers []int `cbor:"1,keyasint,omitempty"`
	Flaky   []int `cbor:"2,keyasint,omitempty"`
}

// results stores the searches that are over, so that another run or a merge of shards need not repeat them.
type results struct {
	dir    string
	log    *zerolog.Logger
	store  *chunk.Store
	writer *chunk.Writer
	places map[*search]int
}

func openResults(ctx context.Context, dir string, searches []*search) (r *results, err error) {
	r = &results{dir: filepath.Join(dir, resultsFolder), log: zerolog.Ctx(ctx), places: map[*search]int{}}
	for i, h := range searches {
		r.places[h] = i
	}
	r.store, err = r.open(searches)
	r.writer = r.store.NewWriter()
	return r, err
}

func (r *results) open(searches []*search) (*chunk.Store, error) {
	keys := make([]chunk.Key, len(searches))
	for i, h := range searches {
		binary.BigEndian.PutUint64(keys[i][:], uint64(h.id))
	}
	return chunk.Open(r.dir, keys, r.log)
}

// load ends the searches that are stored, and counts them.
func (r *results) load(searches []*search) (count int, err error) {
	var known []*search
	for i, h := range searches {
		if r.store.Has(i) {
			known = append(known, h)
		}
	}
	store, err := r.open(known)
	if err != nil {
		return 0, err
	}
	for record, err := range store.Records() {
		var stored storedHunt
		if err == nil {
			err = cbor.Unmarshal(record.Value, &stored)
		}
		if err != nil {
			return 0, fmt.Errorf("cannot read the stored kills; run again with --force: %w", err)
		}
		h := known[count]
		h.killers, h.flaky, h.over = stored.Killers, stored.Flaky, true
		count++
	}
	return count, nil
}

func (r *results) save(h *search) error {
	value, err := cbor.Marshal(storedHunt{h.killers, h.flaky})
	if err != nil {
		return err
	}
	return r.writer.Add(r.places[h], chunk.Record{Value: value})
}

func (r *results) close() error { return r.writer.Flush() }
