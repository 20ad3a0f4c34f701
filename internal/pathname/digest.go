package pathname

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"golang.org/x/sys/unix"
)

// Digest gives the SHA-256 of a file's content, in hexadecimal.
func Digest(path string) (string, error) {
	// Opening a device might set it going.
	var status unix.Stat_t
	if unix.Stat(path, &status) == nil && status.Mode&unix.S_IFMT != unix.S_IFREG {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	sum, _, _, err := Sum(path, 0)
	if err != nil {
		return "", err
	}
	return hex.EncodeToString(sum[:]), nil
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// Sum is Digest for a file that is known to be a regular one. It also returns the content, if that has at most keep bytes.
// It does without os.File, which would triple the time that a corpus of small files takes.
func Sum(path string, keep int64) (sum [sha256.Size]byte, size int64, content string, err error) {
	fd, err := retry(func() (int, error) { return unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0) })
	if err != nil {
		return sum, 0, "", &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	hash := sha256.New()
	for {
		n, err := retry(func() (int, error) { return unix.Read(fd, buffer[:]) })
		if err != nil {
			return sum, 0, "", &fs.PathError{Op: "read", Path: path, Err: err}
		}
		if n == 0 {
			hash.Sum(sum[:0])
			return sum, size, content, nil
		}
		hash.Write(buffer[:n])
		size += int64(n)
		if size <= keep {
			content += string(buffer[:n])
		} else {
			content = ""
		}
	}
}

// retry repeats a system call that a signal has interrupted.
func retry(call func() (int, error)) (int, error) {
	for {
		if result, err := call(); !errors.Is(err, unix.EINTR) {
			return result, err
		}
	}
}
