package coverage

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/testenv"
)

func BenchmarkSmallProgram(b *testing.B) { benchmarkProgram(b, 1, 1) }

func BenchmarkLargeProgram(b *testing.B) { benchmarkProgram(b, 50, 20) }

func benchmarkProgram(b *testing.B, objects, functions int) {
	files, sources := map[string]string{}, []string{"main.c"}
	var units []string
	for i := range objects {
		unit := fmt.Sprint("unit", i)
		files[unit+".c"] = strings.ReplaceAll(generateUnit(uint64(i), unit, functions), "exit(1)", "y++") // so that every unit runs
		units, sources = append(units, unit), append(sources, unit+".c")
	}
	files["main.c"] = generateMain(units...)
	s := gcc(b).compile(b, testenv.Files(b, files), sources)
	d := must(NewDecoder(s.Program, Scope{}))(b)
	prefix := s.run(b, "7")
	profile := s.profile(b, prefix)
	taken := len(s.checked(b, d, prefix).Branches)

	b.Run("NewDecoder", func(b *testing.B) {
		for b.Loop() {
			must(NewDecoder(s.Program, Scope{}))(b)
		}
	})
	b.Run("AppendProfile", func(b *testing.B) {
		var counters [][]byte
		for _, o := range s.Objects {
			counters = append(counters, must(os.ReadFile(prefix+o.Counters))(b))
		}
		var p gcov.Profile
		var err error
		for b.Loop() {
			p = p[:0]
			for i, notes := range s.notes {
				if p, err = notes.AppendProfile(p, i, counters[i]); err != nil {
					b.Fatal(err)
				}
			}
		}
	})
	b.Run("Decode", func(b *testing.B) {
		for b.Loop() {
			if _, err := d.Decode(profile); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(float64(len(d.Table().Branches)), "branches")
		b.ReportMetric(float64(taken), "taken")
	})
	b.Run("AskGcov", func(b *testing.B) {
		for b.Loop() {
			must(d.AskGcov(b.Context(), prefix, false, noProgress))(b)
		}
	})
}
