package matrixfile

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"covpipe/internal/text"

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
	return &lines{ctx: ctx, scanner: text.Lines(r, MaxLineBytes)}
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
		if !isEmpty(l.text) {
			return true
		}
	}
	return false
}

// isEmpty reports whether a line is blank, or a spreadsheet's empty row.
func isEmpty(line []byte) bool { return len(bytes.TrimLeft(line, " \t,;")) == 0 }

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
		if !isEmpty(l.ahead[i]) {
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
		return errorAt(l.number+len(l.ahead)+1, "the line is longer than the limit of %s", humanize.IBytes(MaxLineBytes))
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
