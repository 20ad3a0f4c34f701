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
	digest, _, _, err := Sum(path, 0)
	return digest, err
}

// A Stamp changes whenever its file is written, even if that is then dated back.
type Stamp struct {
	Inode         uint64
	Size, Changed int64
}

func stamp(status *unix.Stat_t) Stamp { return Stamp{status.Ino, status.Size, status.Ctim.Nano()} }

// StampOf is zero for a file that is missing.
func StampOf(path string) Stamp {
	var status unix.Stat_t
	_ = unix.Stat(path, &status)
	return stamp(&status)
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// Sum is Digest for a file that is known to be a regular one. It also returns the content, if that has at most keep bytes.
// It does without os.File, which would triple the time that a corpus of small files takes.
func Sum(path string, keep int64) (digest string, s Stamp, content string, err error) {
	fd, err := retry(func() (int, error) { return unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0) })
	if err != nil {
		return "", s, "", &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer unix.Close(fd)
	var status unix.Stat_t
	err = unix.Fstat(fd, &status)
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	hash, size := sha256.New(), int64(0)
	// The size spares a last read, but the kernel's own files give none.
	for n := -1; err == nil && n != 0 && (size != status.Size || size == 0); size += int64(n) {
		if n, err = retry(func() (int, error) { return unix.Read(fd, buffer[:]) }); err != nil {
			break
		}
		hash.Write(buffer[:n])
		if size+int64(n) <= keep {
			content += string(buffer[:n])
		} else {
			content = ""
		}
	}
	if err != nil {
		return "", s, "", &fs.PathError{Op: "read", Path: path, Err: err}
	}
	status.Size = size
	return hex.EncodeToString(hash.Sum(make([]byte, 0, sha256.Size))), stamp(&status), content, nil
}

// retry repeats a system call that a signal has interrupted.
func retry(call func() (int, error)) (int, error) {
	for {
		if result, err := call(); !errors.Is(err, unix.EINTR) {
			return result, err
		}
	}
}
