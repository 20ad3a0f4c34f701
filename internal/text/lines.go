package text

import (
	"bufio"
	"bytes"
	"io"
)

// Lines scans the lines of r, which end at LF, CRLF or a lone CR.
// A line of more than limit bytes is the error bufio.ErrTooLong.
func Lines(r io.Reader, limit int) *bufio.Scanner {
	return scan(r, &lineSplitter{limit: limit, ends: "\r\n"})
}

// RawLines is like Lines, but a lone CR is part of its line, unless the text has no LF.
func RawLines(r io.Reader, limit int) *bufio.Scanner {
	return scan(r, &lineSplitter{limit: limit, ends: "\n"})
}

func scan(r io.Reader, s *lineSplitter) *bufio.Scanner {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), 2*s.limit)
	scanner.Split(s.split)
	return scanner
}

type lineSplitter struct {
	limit int
	ends  string // the bytes that end a line
	begun bool   // whether a line has ended yet
	// searched is how much of the next line is known to hold no end. Without it
	// a long line would be searched again after every read.
	searched int
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	last := atEOF || len(data) > s.limit+len("\r")
	at := bytes.IndexAny(data[s.searched:], s.ends)
	end := s.searched + at
	switch {
	case len(data) == 0:
		return 0, nil, nil
	case at < 0 && !last:
		s.searched = len(data)
		return 0, nil, nil
	case at < 0 && !s.begun && s.ends == "\n":
		s.ends, s.searched = "\r", 0
		return s.split(data, atEOF)
	case at < 0:
		line, advance = data, len(data)
	case s.ends == "\r\n" && string(data[end:]) == "\r" && !atEOF:
		// An LF may follow in the next read.
		s.searched = end
		return 0, nil, nil
	case s.ends == "\r\n" && bytes.HasPrefix(data[end:], []byte("\r\n")):
		line, advance = data[:end], end+2
	default:
		line, advance = data[:end], end+1
	}
	s.begun, s.searched = true, 0
	line = bytes.TrimSuffix(line, []byte("\r"))
	// An LF that comes this late ends a first line that was too long after all.
	if len(line) > s.limit || s.ends == "\r" && bytes.IndexByte(line, '\n') >= 0 {
		return 0, nil, bufio.ErrTooLong
	}
	return advance, line, nil
}
