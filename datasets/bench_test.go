package datasets

import (
	"bufio"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"
)

var (
	benchFile    = flag.String("file", "", "the table for BenchmarkFile; it is generated if it does not exist")
	benchRows    = flag.Int("rows", 2_000_000, "of a generated table")
	benchColumns = flag.Int("columns", 10, "of a generated table")
	benchDigits  = flag.Int("digits", 6, "of each of its numbers, or -1 for all")
	benchMemory  = flag.Int64("memory", 0, "the budget in bytes")
)

func writeBenchFile(b *testing.B, path string) {
	file := must(os.Create(path))
	out, random := bufio.NewWriterSize(file, 1<<20), rand.New(rand.NewPCG(1, 2))
	var line []byte
	for r := -1; r < *benchRows; r++ {
		line = line[:0]
		for i := range *benchColumns {
			if r < 0 {
				line = append(line, "x"+strconv.Itoa(i)...)
			} else {
				line = strconv.AppendFloat(line, 100+900*random.Float64(), 'g', *benchDigits, 64)
			}
			line = append(line, ',')
		}
		line[len(line)-1] = '\n'
		must(out.Write(line))
	}
	if out.Flush() != nil || file.Close() != nil {
		b.Fatal("cannot write ", path)
	}
}

// cpuSeconds is what the process has used, or 0 off Linux.
func cpuSeconds() float64 {
	stat, _ := os.ReadFile("/proc/self/stat")
	fields := strings.Fields(string(stat))
	if len(fields) < 15 {
		return 0
	}
	return float64(must(strconv.Atoi(fields[13]))+must(strconv.Atoi(fields[14]))) / 100
}

// BenchmarkFile times each step on a file. On Linux it also reports the process's peak resident
// memory, and its ratio to the table as float32.
func BenchmarkFile(b *testing.B) {
	path := *benchFile
	if path == "" {
		path = filepath.Join(b.TempDir(), "t.csv")
	}
	if _, err := os.Stat(path); err != nil {
		writeBenchFile(b, path)
	}
	cells := 0
	step := func(name string, use func(*Table)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(must(os.Stat(path)).Size())
			debug.FreeOSMemory()
			_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o200) // forgets the peak
			before := cpuSeconds()
			for b.Loop() {
				var table *Table
				if name != "predict" {
					table = must(ReadFiles([]string{path}, *benchMemory))
					cells = table.Len() * len(table.columns)
				}
				use(table)
				_ = table.Close()
			}
			b.ReportMetric((cpuSeconds()-before)/float64(b.N), "cpu-s/op")
			status, _ := os.ReadFile("/proc/self/status")
			if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status); peak != nil {
				bytes := 1024 * must(strconv.ParseFloat(string(peak[1]), 64))
				if b.ReportMetric(bytes/1e6, "peak-MB"); cells > 0 {
					b.ReportMetric(bytes/float64(4*cells), "peak/float32")
				}
			}
		})
	}
	step("read", func(*Table) {})
	data := new(Data)
	step("prepare", func(table *Table) {
		prepared := must(Prepare(table, Spec{Memory: *benchMemory}))
		data.Schema = prepared.Schema
		_ = prepared.Close()
	})
	if data.Schema.Inputs != nil {
		model := modelFor(data, 8)
		step("predict", func(*Table) { must(PredictFiles(io.Discard, model, []string{path}, nil)) })
	}
}
