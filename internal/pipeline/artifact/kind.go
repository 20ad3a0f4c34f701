// Package artifact defines what stages pass to each other, and how it is stored.
package artifact

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"path/filepath"

	"covpipe/internal/lists"
	"covpipe/stage"
)

// whole is a kind that is small enough to be read at once. A value of type T is stored as an S.
func whole[T, S any](format Format[S], pack func(T) S, unpack func(S) T) stage.Kind[T] {
	return stage.Kind[T]{
		Name:  format.Name,
		Write: func(dir string, value T) error { return format.writeHead(dir, pack(value)) },
		Read: func(dir string) (T, error) {
			stored, err := format.readHead(dir)
			return unpack(stored), err
		},
	}
}

// writeHead stores the part of an artifact that is read at once.
func (f Format[T]) writeHead(dir string, value T) error {
	return f.writeAll(filepath.Join(dir, f.Name+".head"), one(value), new(int))
}

func (f Format[T]) readHead(dir string) (T, error) { return f.Read(filepath.Join(dir, f.Name+".head")) }

// each converts a list between a domain type and its stored type. Nil stays nil.
func each[A, B any](list []A, convert func(A) B) []B {
	if list == nil {
		return nil
	}
	return lists.Map(list, convert)
}

// series stores the part of an artifact that is streamed: items of type T, each kept as an S.
// An S may stay in memory and be unpacked many times, so it shares nothing that will be changed.
type series[T, S any] struct {
	format Format[S]
	pack   func(T) S
}

func (s series[T, S]) path(dir string) string { return filepath.Join(dir, s.format.Name+".items") }

func (s series[T, S]) write(dir string, items iter.Seq2[T, error]) (count int, err error) {
	return s.writeSome(dir, items, func(S) bool { return true })
}

// writeDistinct stores only the first of the items with one key, and gives each item's place among those that are stored.
func (s series[T, S]) writeDistinct(dir string, items iter.Seq2[T, error], appendKey func(S, []byte) []byte) (places []uint32, err error) {
	known := map[[16]byte]uint32{}
	var key []byte
	_, err = s.writeSome(dir, items, func(stored S) bool {
		key = appendKey(stored, key[:0])
		digest := sha256.Sum256(key)
		place, seen := known[[16]byte(digest[:])]
		if !seen {
			place = uint32(len(known))
			known[[16]byte(digest[:])] = place
		}
		places = append(places, place)
		return !seen
	})
	return places, err
}

func (s series[T, S]) writeSome(dir string, items iter.Seq2[T, error], wanted func(S) bool) (count int, err error) {
	var kept lists.Blocks[S]
	size := 0
	err = s.format.writeAll(s.path(dir), func(yield func(S, error) bool) {
		for item, err := range items {
			stored := s.pack(item)
			if err == nil && !wanted(stored) {
				continue
			}
			count++
			if size+count*itemOverhead > mostRecentBytes {
				kept = nil
			} else {
				kept.Add(stored, leastRecentItems)
			}
			if !yield(stored, err) {
				return
			}
		}
	}, &size)
	if err != nil || count < leastRecentItems {
		kept = nil
	}
	remember(s.path(dir), kept)
	return count, err
}

func (s series[T, S]) stored(dir string, skip func(index int) bool) iter.Seq2[S, error] {
	items := recall[lists.Blocks[S]](s.path(dir))
	if items == nil {
		return s.format.readAll(s.path(dir), skip)
	}
	return func(yield func(S, error) bool) {
		for _, block := range items {
			for _, item := range block {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// read yields exactly count items, or else an error.
func (s series[T, S]) read(dir string, count int, unpack func(S) (T, error)) iter.Seq2[T, error] {
	return s.skim(dir, count, unpack, nil)
}

// skim is like read, but the items that skip names may be empty.
func (s series[T, S]) skim(dir string, count int, unpack func(S) (T, error), skip func(index int) bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var item T
		seen := 0
		for stored, err := range s.stored(dir, func(index int) bool { return skip != nil && index < count && skip(index) }) {
			if err != nil {
				yield(item, err)
				return
			}
			seen++
			if seen > count {
				break
			}
			item, err = unpack(stored)
			if err != nil {
				yield(item, damaged(s.path(dir), err))
				return
			}
			if !yield(item, nil) {
				return
			}
		}
		if seen != count {
			yield(item, damaged(s.path(dir), fmt.Errorf("it should hold %d items", count)))
		}
	}
}

// countClasses checks that classes are numbered in the order of their first tests.
func countClasses(dir string, class []uint32) (int, error) {
	count := 0
	for test, c := range class {
		if int(c) > count {
			return 0, damaged(dir, fmt.Errorf("test %d cites an unknown result", test+1))
		}
		if int(c) == count {
			count++
		}
	}
	return count, nil
}
