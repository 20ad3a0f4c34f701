package artifact

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"sync"

	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/zstd"
)

// Format is a kind of stored file: the line "covpipe NAME VERSION", then a
// zstd stream, with its checksum, of CBOR values of type T.
//
// T is a stored type: it exists only for the format, and each of its fields has
// its key in a `cbor` tag, so no rename can change what is written. A new field
// keeps the version, if its zero value is right for older files. Any other change
// raises the version, and lists the former type in Older.
type Format[T any] struct {
	Name    string
	Version int
	// Older reads the values of earlier versions, by version.
	Older map[int]Migration[T]
}

// Migration reads the next value of a file in an earlier version of a format.
type Migration[T any] func(*cbor.Decoder) (T, error)

// Migrate reads values of the stored type Old, and upgrades them.
func Migrate[Old, T any](upgrade func(Old) T) Migration[T] {
	return func(decoder *cbor.Decoder) (value T, err error) {
		var old Old
		if err := decoder.Decode(&old); err != nil {
			return value, err
		}
		return upgrade(old), nil
	}
}

// Strings are stored as bytes, since paths and inputs need not be UTF-8. Keys
// are sorted, so that equal values have equal digests.
var (
	encoding = sync.OnceValues(cbor.EncOptions{String: cbor.StringToByteString, Sort: cbor.SortCoreDeterministic}.EncMode)
	decoding = sync.OnceValues(cbor.DecOptions{
		ByteStringToString:  cbor.ByteStringToStringAllowed,
		FieldNameByteString: cbor.FieldNameByteStringAllowed,
		MaxArrayElements:    math.MaxInt32,
		MaxMapPairs:         math.MaxInt32,
	}.DecMode)
)

const window = 4 << 20

// encoders are reused, since making one costs more than compressing a small file.
var encoders = sync.Pool{New: func() any {
	// With two goroutines, one block is compressed while the next is being written. These options are valid.
	z, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(2), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(window))
	return z
}}

// Compress writes a zstd stream of all that write writes.
func Compress(w io.Writer, write func(io.Writer) error) error {
	z := encoders.Get().(*zstd.Encoder)
	z.Reset(w)
	defer func() {
		z.Reset(nil) // This waits for any block that is still on its way to w.
		encoders.Put(z)
	}()
	if err := write(z); err != nil {
		return err
	}
	return z.Close()
}

// Decompress reads what Compress wrote.
func Decompress(r io.Reader) (io.ReadCloser, error) {
	z, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(2), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	return z.IOReadCloser(), nil
}

// Encode writes a file that holds one value.
func (f Format[T]) Encode(w io.Writer, value T) error { return f.encodeAll(w, one(value), new(int)) }

func one[T any](value T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) { yield(value, nil) }
}

// encodeAll keeps in size the number of bytes so far, before compression.
func (f Format[T]) encodeAll(w io.Writer, values iter.Seq2[T, error], size *int) error {
	mode, err := encoding()
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "covpipe %s %d\n", f.Name, f.Version); err != nil {
		return err
	}
	return Compress(w, func(w io.Writer) error {
		encoder := mode.NewEncoder(countingWriter{w, size})
		for value, err := range values {
			if err != nil {
				return err
			}
			if err := encoder.Encode(value); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f Format[T]) writeAll(path string, values iter.Seq2[T, error], size *int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(f.encodeAll(file, values, size), file.Close())
}

// Read reads a file that holds one value.
func (f Format[T]) Read(path string) (T, error) {
	var last T
	count := 0
	for value, err := range f.readAll(path, nil) {
		if err != nil {
			return value, err
		}
		last, count = value, count+1
	}
	if count != 1 {
		return last, damaged(path, io.ErrUnexpectedEOF)
	}
	return last, nil
}

// readAll yields zero for each value that skip, if set, names. That takes a fraction of the time of decoding it.
func (f Format[T]) readAll(path string, skip func(index int) bool) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		if err := f.decodeAll(path, skip, func(value T) bool { return yield(value, nil) }); err != nil {
			var zero T
			yield(zero, err)
		}
	}
}

func (f Format[T]) decodeAll(path string, skip func(index int) bool, visit func(T) bool) error {
	mode, err := decoding()
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	r := bufio.NewReader(file)
	decode, err := f.readHeader(path, r)
	if err != nil {
		return err
	}
	z, err := Decompress(r)
	if err != nil {
		return err
	}
	defer z.Close()
	decoder := mode.NewDecoder(z)
	for index := 0; ; index++ {
		var value T
		if skip != nil && skip(index) {
			err = decoder.Skip()
		} else {
			value, err = decode(decoder)
		}
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damaged(path, err)
		case !visit(value):
			return nil
		}
	}
}

// readHeader returns the way to read the values of the file's version.
func (f Format[T]) readHeader(path string, r *bufio.Reader) (Migration[T], error) {
	var version int
	line, err := r.ReadSlice('\n')
	if err == nil {
		_, err = fmt.Sscanf(string(line), "covpipe "+f.Name+" %d\n", &version)
	}
	switch {
	case err != nil:
		return nil, damaged(path, fmt.Errorf("it does not start as a %s file", f.Name))
	case version == f.Version:
		return Migrate(same[T]), nil
	case f.Older[version] != nil:
		return f.Older[version], nil
	}
	return nil, fmt.Errorf("%s is in format %d, and this covpipe reads format %d", path, version, f.Version)
}

func same[T any](value T) T { return value }

func damaged(path string, cause error) error { return fmt.Errorf("%s is damaged: %w", path, cause) }
