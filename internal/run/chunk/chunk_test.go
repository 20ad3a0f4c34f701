package chunk

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
)

func keysOf(ids []int) []Key {
	keys := make([]Key, len(ids))
	for i, id := range ids {
		binary.LittleEndian.PutUint64(keys[i][:], uint64(id))
	}
	return keys
}

func recordOf(id, size int) Record {
	return Record{bytes.Repeat([]byte{byte(id), byte(id >> 8 & 15)}, size), time.Duration(id) * time.Microsecond}
}

func open(t *testing.T, dir string, ids []int, log zerolog.Logger) *Store {
	t.Helper()
	s, err := Open(dir, keysOf(ids), &log)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func fill(t *testing.T, dir string, ids []int, size int) {
	t.Helper()
	w := open(t, dir, ids, zerolog.Nop()).NewWriter()
	for test, id := range ids {
		if err := w.Add(test, recordOf(id, size)); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
}

func TestRecordsComeBackInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ tests, size int }{{1, 0}, {3*maxRecords + 1, 3}, {700, 1 << 15}} {
		dir := t.TempDir()
		fill(t, dir, random.Perm(c.tests), c.size)
		ids, test := random.Perm(c.tests), 0
		for got, err := range open(t, dir, ids, zerolog.Nop()).Records() {
			if want := recordOf(ids[test], c.size); err != nil || got.Time != want.Time || !bytes.Equal(got.Value, want.Value) {
				t.Fatalf("record %d of %d is wrong (error %v)", test, c.tests, err)
			}
			test++
		}
		if files, _ := os.ReadDir(dir); test != c.tests || len(files) > 1+c.tests/50 {
			t.Errorf("%d of %d records came back, from %d files", test, c.tests, len(files))
		}
	}
}

func TestAReleasedChunkOpens(t *testing.T) {
	ids := []int{5, 7, 300}
	for got, err := range open(t, "testdata/release-1", ids, zerolog.Nop()).Records() {
		if want := recordOf(ids[0], 2); err != nil || got.Time != want.Time || !bytes.Equal(got.Value, want.Value) {
			t.Fatalf("got %v (error %v), want %v", got, err, want)
		}
		ids = ids[1:]
	}
	if len(ids) > 0 {
		t.Errorf("the records %v are missing", ids)
	}
}

func TestAMissingRecordIsAnError(t *testing.T) {
	dir := t.TempDir()
	fill(t, dir, []int{1}, 1)
	var last error
	for _, err := range open(t, dir, []int{1, 2}, zerolog.Nop()).Records() {
		last = err
	}
	if last == nil || !strings.Contains(last.Error(), "test 2") {
		t.Errorf("got error %v", last)
	}
}

func TestAChunkIsClosedInTime(t *testing.T) {
	compressor().EncodeAll([]byte{0}, nil) // its channels must not belong to the bubble
	synctest.Test(t, func(t *testing.T) {
		s := open(t, t.TempDir(), []int{1}, zerolog.Nop())
		if err := s.NewWriter().Add(0, Record{}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(minAge)
		synctest.Wait()
		if !s.Has(0) {
			t.Error("the record is still waiting")
		}
	})
}

func TestEveryDamageIsNamed(t *testing.T) {
	dir, ids := t.TempDir(), []int{1, 2}
	fill(t, dir, ids, 4)
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	whole, _ := os.ReadFile(paths[0])
	for at := range whole {
		flipped := bytes.Clone(whole)
		flipped[at] ^= 0x10
		for _, damaged := range [][]byte{flipped, whole[:at]} {
			if err := os.WriteFile(paths[0], damaged, 0o666); err != nil {
				t.Fatal(err)
			}
			var log bytes.Buffer
			if s := open(t, dir, ids, zerolog.New(&log)); s.Has(0) || !strings.Contains(log.String(), filepath.Base(paths[0])) {
				t.Fatalf("damage at byte %d went unnoticed", at)
			}
		}
	}
}

func TestAFailedWriteIsReported(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "chunks")
	w := open(t, dir, []int{1}, zerolog.Nop()).NewWriter()
	if err := os.WriteFile(dir, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if w.Add(0, Record{}) == nil && w.Flush() == nil {
		t.Error("the write passed")
	}
}

// FuzzBody gets past the checksum and the compression, which stop chance damage.
func FuzzBody(f *testing.F) {
	f.Add(uint8(2), []byte{1, 2, 'a', 'b', 0, 5, 0, 6})
	f.Add(uint8(1), []byte{1, 200, 0})
	f.Fuzz(func(t *testing.T, count uint8, body []byte) {
		order := binary.LittleEndian
		data := order.AppendUint32(order.AppendUint32([]byte(magic), version), uint32(count))
		data = append(order.AppendUint64(data, uint64(len(body))), make([]byte, int(count)*keySize)...)
		data = compressor().EncodeAll(body, data)
		parsed, err := parse(order.AppendUint32(data, crc32.ChecksumIEEE(data)))
		if err != nil {
			return
		}
		if records, err := parsed.records(); err == nil && len(records) != int(count) {
			t.Errorf("got %d records, want %d", len(records), count)
		}
	})
}
