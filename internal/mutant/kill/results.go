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

// resultsFolder names the version of storedSearch.
const resultsFolder = "searches-v1"

// A storedSearch is kept for each search that is over, so that another run or a merge of shards need not repeat it.
type storedSearch struct {
	Killers []int `cbor:"1,keyasint,omitempty"`
	Flaky   []int `cbor:"2,keyasint,omitempty"`
}

// openStore returns a store that has one place for each of the mutants, in their order.
func openStore(ctx context.Context, dir string, mutants []int) (*chunk.Store, error) {
	keys := make([]chunk.Key, len(mutants))
	for i, id := range mutants {
		binary.BigEndian.PutUint64(keys[i][:], uint64(id))
	}
	return chunk.Open(filepath.Join(dir, resultsFolder), keys, zerolog.Ctx(ctx))
}

// loadSearches ends the searches that are stored, and counts them.
func loadSearches(store *chunk.Store, searches []*mutantSearch) (count int, err error) {
	err = store.Each(func(i int, record chunk.Record) error {
		var stored storedSearch
		err := cbor.Unmarshal(record.Value, &stored)
		searches[i].killers, searches[i].flaky, searches[i].over = stored.Killers, stored.Flaky, true
		count++
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("cannot read the stored kills; run again with --force: %w", err)
	}
	return count, nil
}

func (search *mutantSearch) save(out *chunk.Writer, place int) error {
	value, err := cbor.Marshal(storedSearch{search.killers, search.flaky})
	if err != nil {
		return err
	}
	return out.Add(place, chunk.Record{Value: value})
}
