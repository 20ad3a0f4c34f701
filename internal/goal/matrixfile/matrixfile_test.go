package matrixfile

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"

	"covpipe/internal/setcover"
)

const (
	plainDense  = "1 0 1\n0 0 0\n0 1 1\n"
	plainCSV    = "test,g1,g2,g3\na,1,0,1\nb,0,0,0\nc,0,1,1\n"
	plainSparse = "3 3\n1 0 2\n1\n1 1 2\n"
)

func dense(t testing.TB, m *setcover.Matrix) string {
	t.Helper()
	var out strings.Builder
	if err := WriteDense(&out, m); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func zipped(content string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, content) // a buffer cannot fail
	w.Close()
	return out.String()
}

func asUTF16(content string) string {
	out := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(content)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

// spellings are all the same matrix.
var spellings = []struct {
	name    string
	format  Format
	content string
}{
	{"dense", Dense, plainDense},
	{"loose blanks", Dense, "\n  1  0\t1 \n\n0 0 0\n0 1 1"},
	{"dense with tabs", Dense, "1\t0\t1\n0\t0\t0\n0\t1\t1\n"},
	{"dense with commas", Dense, "1,0,1\n,,\n0, 0, 0\n0,1,1,\n"},
	{"numpy", Dense, strings.NewReplacer("1", "1.000000e+00", "0", "0.000000e+00").Replace(plainDense)},
	{"sparse", Sparse, plainSparse},
	{"unsorted goals", Sparse, "\n3\t3 \n1 2 0 2\n\n1\n1 2 1"},
	{"csv", CSV, plainCSV},
	{"semicolons", CSV, "test;x,y;g2;g3\na;1,0;0,0;1,0\nb;0;0;0\nc;0;1;1\n"},
	{"tabs", CSV, strings.ReplaceAll(plainCSV, ",", "\t")},
	{"quotes", CSV, "\"test\",\"f(a,\n\"\"b\"\")\",g2,g3\n\"a\",\"1\", \"0\" ,1\nb,0,0,0\nc,0,1,1\n"},
	{"empty rows", CSV, "\n,,,\ntest,g1,g2,g3\n,,,\na,1,0,1\n\nb,0,0,0\n\"\",\"\"\nc,0,1,1\n,,,\n"},
	{"titles", CSV, "Coverage, March,,\nRun,1\n\n" + plainCSV},
	{"title as wide as the table", CSV, "Coverage,,,by Ann\n" + plainCSV},
	{"sep line", CSV, "sep=:\n" + strings.ReplaceAll(plainCSV, ",", ":")},
	{"trailing columns", CSV, strings.ReplaceAll(plainCSV, "\n", ",,\n")},
	{"margin", CSV, ",,g1,g2,g3\n,a,1,0,1\n,b,0,0,0\n,c,0,1,1\n"},
	{"numbered goals", CSV, ",0,1,2\na,1,0,1\nb,0,0,0\nc,0,1,1\n"},
	{"goals partly numbered", CSV, "test,1,2a,2b\na,1,0,1\nb,0,0,0\nc,0,1,1\n"},
	{"words", CSV, "test,g1,g2,g3\na,TRUE,false,1.0\nb, 0 ,0.00,FALSE\nc,0,True,1\n"},
}

func TestEverySpellingGivesTheSameMatrix(t *testing.T) {
	savings := map[string]func(string) string{
		"as is":  func(s string) string { return s },
		"CRLF":   strings.NewReplacer("\n", "\r\n").Replace,
		"CR":     strings.NewReplacer("\n", "\r").Replace,
		"BOM":    func(s string) string { return "\ufeff" + s },
		"UTF-16": asUTF16,
		"gzip":   zipped,
	}
	for _, c := range spellings {
		for saving, save := range savings {
			for _, format := range []Format{"", c.format} {
				file, err := Read(t.Context(), iotest.OneByteReader(strings.NewReader(save(c.content))), "m", format)
				if err != nil {
					t.Errorf("%s, %s, format %q: %v", c.name, saving, format, err)
					continue
				}
				var names []string
				if c.format == CSV {
					names = []string{"a", "b", "c"}
				}
				if got := dense(t, file.Matrix); got != plainDense || !slices.Equal(file.Names, names) || file.Costs != nil {
					t.Errorf("%s, %s, format %q: got %q, names %q, costs %v", c.name, saving, format, got, file.Names, file.Costs)
				}
			}
		}
	}
}

func TestNamesAndCosts(t *testing.T) {
	file, err := Read(t.Context(), strings.NewReader("t,g\n\"say \"\"a,\nb\"\"\",1\n5\" disk,0\n7,1\n \"a,\" \"b\",0\n"), "m", "")
	if err != nil || !slices.Equal(file.Names, []string{"say \"a,\nb\"", `5" disk`, "7", `a, "b"`}) {
		t.Errorf("%+v (%v)", file, err)
	}
	file, err = Read(t.Context(), strings.NewReader("2 1000000\n0 999999\n70 5\n"), "m", "")
	if err != nil || !slices.Equal(file.Costs, []int64{0, 70}) || file.Matrix.Row(0, nil)[0] != 999999 {
		t.Errorf("%+v (%v)", file, err)
	}
}

func TestTwoColumnsAreToldApart(t *testing.T) {
	for content, want := range map[string]string{
		"1 1\n":           "1 1\n",
		"1 1\n0 1\n":      "1 1\n0 1\n",
		"1 1\n1 0\n0 0\n": "1 1\n1 0\n0 0\n",
		"1 1\n5 0\n":      "1\n",
	} {
		if file, err := Read(t.Context(), strings.NewReader(content), "m", ""); err != nil || dense(t, file.Matrix) != want {
			t.Errorf("%q: %+v (%v)", content, file, err)
		}
	}
}

var mistakes = []struct {
	format        Format
	content, want string
}{
	{"", "", "m: the file holds no tests"},
	{CSV, ",,\n", "m: the file holds no tests"},
	{"", "test,g1\n", "m: the file holds no tests"},
	{"", "0 5\n", "m: the file holds no tests"},
	{"json", plainDense, `m: unknown format "json"`},
	{"", "1 1\n1 0\n", "m: this reads both as a dense and as a sparse matrix: give --format"},
	{"", zipped(plainDense)[:20], "m: the compressed file is cut short"},
	{"", "1 0 1\n\n0 1\n", "m:3: the row has 2 values, but line 1 has 3"},
	{"", "1 0 1\n0 2 1\n", `m:2: value 2 is "2"`},
	{"", "1 0 \x1b[m\n", `m:1: value 3 is "\x1b[m"`},
	{"", "1 0 1\n0 0.5 1\n", `m:2: value 2 is "0.5"`},
	{"", "2 3\n1 0\n1 3\n", "m:3: there is no goal 3"},
	{"", "2 3\n1 0\n1 2x\n", `m:3: "2x" is not the number of a goal`},
	{"", "2 3\n-1 0\n1 2\n", `m:2: the cost "-1" is not a whole number`},
	{"", "2 3\n1 0\n", "m:1: this line announces 2 tests, but 1 follow"},
	{"", "1 3\n1 0\n1 2\n", "m:3: one test too many"},
	{"", "2 3\n999999999999999999 0\n2 1\n", "m:3: the costs add up to more than"},
	{"", "999999999999 3\n", "m:1: more than the limit of 50,000,000 tests"},
	{"", "3 999999999999\n", "m:1: more than the limit of 16,000,000 goals"},
	{Sparse, plainDense, "m:1: a sparse matrix starts with its numbers of tests and goals"},
	{CSV, plainDense, "m:1: no header with a column of test names"},
	{"", plainCSV + "d,1,0\n", `m:5: the row "d" has 2 values, but the header on line 1 names 3 goals`},
	{"", plainCSV + "d,1,0,1,1\n", `m:5: the row "d" has 4 values`},
	{"", "test,g1,g2\na,1,0,1\nb,1,1,1\n", `m:2: the row "a" has 3 values`},
	{"", "test,g1,g2\na,1,0,1\n", `m:2: the row "a" has 3 values`},
	{"", "test,g1,g2\na,1\nb,1,1\n", `m:2: the row "a" has 1 value`},
	{"", "test,g1,g2\na,x,1\nb,1,1\n", `m:2: column 2 is "x"`},
	{"", "test,g1,g2\na,x,y\nb,1,1\n", `m:2: column 2 is "x"`},
	{"", "test,g1,g2\na,x,1,1\nb,1,1,1\n", `m:2: column 2 is "x"`},
	{"", plainCSV + "d,1,,1\n", "m:5: column 3 is empty"},
	{"", plainCSV + "\"d,1,0,1\ne,1,1,1\n", "m:5: a quote in this row is never closed"},
	{"", "a,1,0\nb,0,1\n", "m:1: this row holds 0 and 1 where the header should name the goals"},
	{"", "g1,g2,g3\na,1,0,NA\nb,0,1,0\nc,0,0,1\n", `m:2: column 4 is "NA"`},
	{"", "test,g1,g2\na,1,0,2\nb,0,1,0\nc,0,0,1\n", `m:2: column 4 is "2"`},
	{"", "a,1,0,2\nb,0,1,0\nc,0,0,1\n", "m:1: this row holds 0 and 1 where the header"},
	{"", "a,0,0,x,y,z\nb,0,1,0,1,0\n", "m:1: this row holds 0 and 1 where the header"},
	{"", "1,0,x\n0,1,1\n1,1,0\n", `m:1: value 3 is "x"`},
	{"", "1,0\n\"0,1\n1,1\n", `m:2: value 1 is ""0,1"`},
	{"", "1 0\n1\n", "m:2: the row has 1 value, but line 1 has 2"},
	{"", "g1,g2,g3\n1,0,0\n0,1,1\n", "m:1: the first column holds only 0 and 1"},
	{"", "g1,g2\n1,0\n0,1\n1,1\n", "m:1: the first column holds only 0 and 1"},
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range mistakes {
		if _, err := Read(t.Context(), strings.NewReader(c.content), "m", c.format); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.content, err, c.want)
		}
	}
}

func TestAFailedReadIsNoShortMatrix(t *testing.T) {
	broken := errors.New("broken")
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, content := range []string{plainDense, plainCSV, plainSparse} {
		failing := io.MultiReader(strings.NewReader(content), iotest.ErrReader(broken))
		if _, err := Read(t.Context(), failing, "m", ""); !errors.Is(err, broken) {
			t.Errorf("%q: got %v", content, err)
		}
		if _, err := Read(cancelled, strings.NewReader(content), "m", ""); !errors.Is(err, context.Canceled) {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

// generate writes one random matrix in every format.
func generate(tests, goals int) map[Format]string {
	random := rand.New(rand.NewPCG(1, 0))
	var dense, csv, sparse strings.Builder
	csv.WriteString("test" + strings.Repeat(",goal", goals) + "\n")
	fmt.Fprintln(&sparse, tests, goals)
	for test := range tests {
		cells := slices.Repeat([]string{"0"}, goals)
		sparse.WriteString("1")
		for goal := range cells {
			if random.IntN(20) == 0 {
				cells[goal] = "1"
				fmt.Fprint(&sparse, " ", goal)
			}
		}
		sparse.WriteString("\n")
		fmt.Fprintln(&dense, strings.Join(cells, " "))
		fmt.Fprintf(&csv, "t%d,%s\n", test, strings.Join(cells, ","))
	}
	return map[Format]string{Dense: dense.String(), CSV: csv.String(), Sparse: sparse.String()}
}

func TestTheFormatsAgreeOnLongAndWideMatrices(t *testing.T) {
	for _, files := range []map[Format]string{generate(3000, 30), generate(3, 100_000)} {
		for format, content := range files {
			if file, err := Read(t.Context(), strings.NewReader(content), "m", ""); err != nil || dense(t, file.Matrix) != files[Dense] {
				t.Errorf("%s differs (%v)", format, err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range spellings {
		f.Add(c.content)
	}
	for _, c := range mistakes {
		f.Add(c.content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, format := range []Format{"", Dense, CSV, Sparse} {
			file, err := Read(t.Context(), strings.NewReader(content), "m", format)
			if err != nil {
				continue
			}
			m := file.Matrix
			if m.Tests() == 0 || file.Names != nil && len(file.Names) != m.Tests() || file.Costs != nil && len(file.Costs) != m.Tests() {
				t.Fatalf("%d tests, %d names, %d costs", m.Tests(), len(file.Names), len(file.Costs))
			}
			if m.Goals() == 0 || m.Goals() > 10_000 {
				continue
			}
			written := dense(t, m)
			if again, err := Read(t.Context(), strings.NewReader(written), "m", Dense); err != nil || dense(t, again.Matrix) != written {
				t.Fatalf("%q does not read back (%v)", written, err)
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for format, content := range generate(10_000, 2000) {
		b.Run(string(format), func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				if _, err := Read(b.Context(), strings.NewReader(content), "m", format); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
