package matrixfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dustin/go-humanize"
)

// lines reads a file line by line, and can look ahead.
type lines struct {
	ctx     context.Context
	scanner *bufio.Scanner
	ahead   [][]byte
	text    []byte // the current line, until the next call
	number  int    // the current line's, from 1
}

func newLines(ctx context.Context, r io.Reader) *lines {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 1<<16), MaxLineBytes)
	scanner.Split((&lineSplitter{}).split)
	return &lines{ctx: ctx, scanner: scanner}
}

// next moves to the next line, and reports whether there is one.
func (l *lines) next() bool {
	switch {
	case len(l.ahead) > 0:
		l.text, l.ahead = l.ahead[0], l.ahead[1:]
	case l.scan():
		l.text = l.scanner.Bytes()
	default:
		return false
	}
	l.number++
	return true
}

// nextFilled moves to the next line with content.
func (l *lines) nextFilled() bool {
	for l.next() {
		if !isVoid(l.text) {
			return true
		}
	}
	return false
}

// isVoid reports whether a line is blank, or a spreadsheet's empty row.
func isVoid(line []byte) bool { return len(bytes.TrimLeft(line, " \t,;")) == 0 }

// peek returns the lines to come, without consuming them: enough to hold the
// given number of lines with content, unless that takes too much memory.
func (l *lines) peek(filled int) [][]byte {
	const mostBytes, mostLines = 8 << 20, 10_000
	size := 0
	for i := 0; filled > 0 && i < mostLines && (size < mostBytes || i < 3); i++ {
		if i == len(l.ahead) {
			if !l.scan() {
				break
			}
			l.ahead = append(l.ahead, bytes.Clone(l.scanner.Bytes()))
		}
		size += len(l.ahead[i])
		if !isVoid(l.ahead[i]) {
			filled--
		}
	}
	return l.ahead
}

// peeked reads only the lines that l has peeked at, and leaves l where it is.
func (l *lines) peeked() *lines {
	return &lines{ctx: l.ctx, scanner: bufio.NewScanner(&bytes.Buffer{}), ahead: l.ahead, number: l.number}
}

// scan never returns the broken last line of a read that failed.
func (l *lines) scan() bool {
	return l.ctx.Err() == nil && l.scanner.Scan() && l.scanner.Err() == nil
}

// err says why the lines ended, if not because the file did.
func (l *lines) err() error {
	err := l.scanner.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return faultAt(l.number+len(l.ahead)+1, "the line is longer than the limit of %s", humanize.IBytes(MaxLineBytes))
	case err != nil:
		return explainRead(err)
	}
	return l.ctx.Err()
}

func explainRead(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the compressed file is cut short (%w): copy or compress it again", err)
	}
	return err
}

// lineSplitter ends a line at LF, CRLF or CR.
type lineSplitter struct {
	searched int // so that a long line is not searched anew after every read
}

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := s.searched + lineEnd(data[s.searched:])
	switch {
	case len(data) == 0:
		return 0, nil, nil
	case !atEOF && (end == len(data) || end == len(data)-1 && data[end] == '\r'):
		s.searched = end
		return 0, nil, nil
	}
	s.searched = 0
	if bytes.HasPrefix(data[end:], []byte("\r\n")) {
		return end + 2, data[:end], nil
	}
	return min(end+1, len(data)), data[:end], nil
}

// lineEnd is the index of the first CR or LF, or len(data). It searches in
// windows, since a file may lack either of the two altogether.
func lineEnd(data []byte) int {
	const window = 512
	for start := 0; start < len(data); start += window {
		part := data[start:min(start+window, len(data))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return start + cr
		}
		if lf >= 0 {
			return start + lf
		}
	}
	return len(data)
}
