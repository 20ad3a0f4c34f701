package objfile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"covpipe/internal/pathname"
)

// An archive starts with one of two words. Each member then has a header, with
// its name and its size in decimal, and its content, padded to an even length.
// A thin archive only names its members' files.
const (
	archiveMagic = "!<arch>\n"
	thinMagic    = "!<thin>\n"
	headerSize   = 60
	nameEnd      = 16
	sizeStart    = 48
	sizeEnd      = 58
)

// ReadMembers gives the contents of the objects in a static library. For any other
// file it gives that file's content alone, and archive is false.
func ReadMembers(path string) (members [][]byte, archive bool, err error) {
	data, err := os.ReadFile(path)
	thin := bytes.HasPrefix(data, []byte(thinMagic))
	if err != nil || !thin && !bytes.HasPrefix(data, []byte(archiveMagic)) {
		return [][]byte{data}, false, err
	}
	var longNames string
	for data = data[len(archiveMagic):]; len(data) >= headerSize; {
		name := strings.TrimSpace(string(data[:nameEnd]))
		size, err := strconv.Atoi(strings.TrimSpace(string(data[sizeStart:sizeEnd])))
		isTable := name == "/" || name == "//" || name == "/SYM64/"
		if thin && !isTable {
			size = 0
		}
		data = data[headerSize:]
		if err != nil || size < 0 || size > len(data) {
			return nil, true, fmt.Errorf("%s is a damaged archive", path)
		}
		content := data[:size]
		data = data[min(size+size%2, len(data)):]

		// The number is where GNU's long name starts in their table, or how long BSD's is before the content.
		number, _ := strconv.ParseUint(strings.TrimPrefix(strings.TrimPrefix(name, "#1"), "/"), 10, 31)
		switch {
		case name == "//":
			longNames = string(content)
		case thin && !isTable:
			file, _, _ := strings.Cut(longNames[min(int(number), len(longNames)):], "/\n")
			if content, err = os.ReadFile(pathname.Abs(filepath.Dir(path), file)); err != nil {
				return nil, true, err
			}
		case strings.HasPrefix(name, "#1/"):
			isTable, content = bytes.HasPrefix(content, []byte("__.SYMDEF")), content[min(int(number), size):]
		}
		if !isTable {
			members = append(members, content)
		}
	}
	return members, true, nil
}
