package kill

import (
	"context"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/rs/zerolog"

	"covpipe/internal/run/chunk"
)

// resultsFolder names the version of storedSearch.
const resultsFolder = "searches-v2"

// A storedSearch is kept for each search that is over, so that another run or a merge of shards need not repeat it.
type storedSearch struct {
	Killers []int         `cbor:"1,keyasint,omitempty"`
	Flaky   []int         `cbor:"2,keyasint,omitempty"`
	Reached bool          `cbor:"3,keyasint,omitempty"`
	Hangs   []int         `cbor:"4,keyasint,omitempty"`
	Slowest time.Duration `cbor:"5,keyasint,omitempty"`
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
		*searches[i] = mutantSearch{
			id: searches[i].id, over: true,
			killers: stored.Killers, flaky: stored.Flaky, reached: stored.Reached, hangs: stored.Hangs, slowest: stored.Slowest,
		}
		count++
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("cannot read the stored kills; run again with --force: %w", err)
	}
	return count, nil
}

func (search *mutantSearch) save(out *chunk.Writer, place int) error {
	value, err := cbor.Marshal(storedSearch{search.killers, search.flaky, search.reached, search.hangs, search.slowest})
	if err != nil {
		return err
	}
	return out.Add(place, chunk.Record{Value: value})
}
