package pathname

import (
	"errors"

	"golang.org/x/sys/unix"
)

// ReadAhead has the system fetch regular files that are about to be read, unless the first is in memory already.
// The disk then gets the requests together, and can merge them. A failure here is left for the reading to report.
func ReadAhead(paths []string) {
	for i, path := range paths {
		fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
		if err != nil {
			return
		}
		if i == 0 {
			if _, err := unix.Preadv2(fd, [][]byte{{0}}, 0, unix.RWF_NOWAIT); !errors.Is(err, unix.EAGAIN) {
				_ = unix.Close(fd)
				return
			}
		}
		// The system reads ahead by itself within a larger file.
		_ = unix.Fadvise(fd, 0, 64<<10, unix.FADV_WILLNEED)
		_ = unix.Close(fd)
	}
}
