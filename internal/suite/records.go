package suite

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// maxRecordsFile is set well above real use. The chosen records run as one input, which is held in memory.
const maxRecordsFile = 256 << 20

// EmptyLine is the usual separator. It allows blanks, since editors indent such lines.
const EmptyLine = `^\s*$`

const byteOrderMark = "\ufeff"

// ReadRecords yields a test for each run of lines between those that the separator matches.
func ReadRecords(ctx context.Context, root, path string, separator *regexp.Regexp) iter.Seq2[Test, error] {
	return stream(func(emit func(Test) error) error {
		content, err := readRecordsFile(ctx, root, path)
		if err != nil {
			return err
		}
		content, marked := strings.CutPrefix(content, byteOrderMark)
		records := findRecords(content, separator)
		switch len(records) {
		case 0:
			return fmt.Errorf("%s holds no records: it is empty, or the separator matches every line", path)
		case 1:
			warning.Addf(ctx, "%s is one record, since no line between its others matches the separator `%s`", path, separator)
		}
		// A file that starts with a separator has one before each record, and likewise at its end.
		leads, end := records[0].Start > 0, records[len(records)-1].End
		tail := content[end:]
		if len(tail)*len(records) > maxRecordsFile {
			return fmt.Errorf("%s ends in %s of separators, which each record would get; remove them", path, text.Count(len(tail), "byte"))
		}
		for _, r := range records {
			body, head := content[r.Start:r.End], ""
			if leads {
				head = r.Gap
			}
			r.Start, r.End, r.Marked = len(head), len(head)+len(body), marked
			line := strconv.Itoa(r.Line)
			test := Test{
				Name: CaseName(path, line), Source: path + ":" + line, Stdin: head + body + tail, Size: int64(len(body)),
				Case: &Case{Of: path, Record: &r},
			}
			if err := cmp.Or(ctx.Err(), emit(test)); err != nil {
				return err
			}
		}
		return nil
	})
}

func readRecordsFile(ctx context.Context, root, path string) (string, error) {
	file, err := openList(ctx, root, path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxRecordsFile {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB; split it", path, maxRecordsFile>>20)
	}
	content, err := io.ReadAll(file)
	if bytes.HasPrefix(content, []byte{0xff, 0xfe}) || bytes.HasPrefix(content, []byte{0xfe, 0xff}) {
		return "", fmt.Errorf("%s is saved as UTF-16, and the program gets its records byte for byte; save it as UTF-8", path)
	}
	return string(content), err
}

// findRecords gives the offsets of the records in a file's content.
func findRecords(content string, separator *regexp.Regexp) (records []Record) {
	lineEnd := "\n"
	if !strings.Contains(content, lineEnd) {
		lineEnd = "\r"
	}
	offset, number, lastEnd := 0, 0, 0
	for line := range strings.SplitAfterSeq(content, lineEnd) {
		number++
		if line != "" && !separator.MatchString(strings.TrimRight(line, "\r\n")) {
			if len(records) == 0 || lastEnd < offset {
				records = append(records, Record{Line: number, Start: offset, Gap: content[lastEnd:offset]})
			}
			lastEnd = offset + len(line)
			records[len(records)-1].End = lastEnd
		}
		offset += len(line)
	}
	return records
}

// JoinRecords is the records' file with only these in it, in the file's order, and without a byte-order mark.
func JoinRecords(chosen []Test) string {
	chosen = slices.SortedFunc(slices.Values(chosen), func(a, b Test) int { return cmp.Compare(a.Case.Record.Line, b.Case.Record.Line) })
	var file strings.Builder
	for i, test := range chosen {
		r := test.Case.Record
		if i == 0 {
			file.WriteString(test.Stdin[:r.End])
		} else {
			file.WriteString(r.Gap + test.Stdin[r.Start:r.End])
		}
		if i == len(chosen)-1 {
			file.WriteString(test.Stdin[r.End:])
		}
	}
	return file.String()
}
