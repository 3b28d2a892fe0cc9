package main

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/fuzzygrad/fuzzygrad/datasets"
)

// madeFile is a generated table of uniform inputs with six digits. Its target is Friedman's function
// of the first five, or of all if they are fewer, with noise of deviation 1.
type madeFile struct {
	rows, inputs int
	// texts is the number of further inputs, of 20 categories each; the first shifts the target.
	texts int
	// classes cuts the target into so many bands. Grades replaces it by so many noisy max-min images.
	classes, grades int
	// format is a key of madeFormats, by default csv. Only CSV has text.
	format string
}

func (f madeFile) String() string { return fmt.Sprintf("%d × %d", f.rows, len(f.names())) }

func (f madeFile) spec() (spec datasets.Spec) {
	if f.grades > 0 {
		spec.Targets = []string{"y*"}
	}
	return spec
}

// names sort in the columns' order, as Parquet will have them.
func (f madeFile) names() (names []string) {
	for i, count := range []int{f.inputs, f.texts, max(f.grades, 1)} {
		for n := range count {
			names = append(names, fmt.Sprintf("%c%04d", "aty"[i], n))
		}
	}
	return names
}

// all yields each row in one slice. A category is its number.
func (f madeFile) all() iter.Seq[[]float64] {
	const million, categories, highest = 1e6, 20, 30
	return func(yield func([]float64) bool) {
		random, row := rand.New(rand.NewPCG(1, 2)), make([]float64, len(f.names()))
		x := func(i int) float64 { return row[i%f.inputs] }
		for range f.rows {
			for i := range f.inputs {
				row[i] = float64(random.IntN(million)) / million
			}
			y := 10*math.Sin(math.Pi*x(0)*x(1)) + 20*(x(2)-0.5)*(x(2)-0.5) + 10*x(3) + 5*x(4) + random.NormFloat64()
			for i := range f.texts {
				if row[f.inputs+i] = float64(random.IntN(categories)); i == 0 {
					y += math.Sin(row[f.inputs])
				}
			}
			targets := row[f.inputs+f.texts:]
			if targets[0] = math.Round(y*1e4) / 1e4; f.classes > 0 {
				targets[0] = min(max(math.Floor(y/highest*float64(f.classes)), 0), float64(f.classes-1))
			}
			for k := range f.grades {
				targets[k] = math.Round(million*(max(min(x(k), 0.8), min(x(k+1), 0.5))+0.1*random.Float64())) / million
			}
			if !yield(row) {
				return
			}
		}
	}
}

var madeFormats = map[string]func(madeFile, io.Writer) error{
	"csv": madeFile.writeCSV, "csv.gz": madeFile.writeGzip, "parquet": madeFile.writeParquet, "npy": madeFile.writeNumPy, "xlsx": madeFile.writeWorkbook,
}

// write returns the path of the new file. The writers leave it to the buffer to keep any error.
func (f madeFile) write(folder string) (string, error) {
	format := cmp.Or(f.format, "csv")
	file, err := os.Create(filepath.Join(folder, "table."+format))
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	return file.Name(), cmp.Or(madeFormats[format](f, buffered), buffered.Flush(), file.Close())
}

func (f madeFile) writeCSV(w io.Writer) error {
	fmt.Fprintln(w, strings.Join(f.names(), ","))
	var line []byte
	for row := range f.all() {
		line = line[:0]
		for i, value := range row {
			if i >= f.inputs && (i < f.inputs+f.texts || f.classes > 0) {
				line = append(line, "kind "...)
			}
			line = append(strconv.AppendFloat(line, value, 'f', -1, 64), ',')
		}
		line[len(line)-1] = '\n'
		_, _ = w.Write(line)
	}
	return nil
}

func (f madeFile) writeGzip(w io.Writer) error {
	packing := gzip.NewWriter(w)
	return cmp.Or(f.writeCSV(packing), packing.Close())
}

func (f madeFile) writeParquet(w io.Writer) error {
	columns := parquet.Group{}
	for _, name := range f.names() {
		columns[name] = parquet.Leaf(parquet.DoubleType)
	}
	out := parquet.NewWriter(w, parquet.NewSchema("table", columns), parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<20))
	values := make(parquet.Row, len(columns))
	for row := range f.all() {
		for i, value := range row {
			values[i] = parquet.DoubleValue(value).Level(0, 0, i)
		}
		if _, err := out.WriteRows([]parquet.Row{values}); err != nil {
			return err
		}
	}
	return out.Close()
}

func (f madeFile) writeNumPy(w io.Writer) error {
	const headerLength = 118
	fmt.Fprintf(w, "\x93NUMPY\x01\x00%c\x00%-*s\n", headerLength, headerLength-1,
		fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", f.rows, len(f.names())))
	var packed []byte
	for row := range f.all() {
		packed = packed[:0]
		for _, value := range row {
			packed = binary.LittleEndian.AppendUint32(packed, math.Float32bits(float32(value)))
		}
		_, _ = w.Write(packed)
	}
	return nil
}

func (f madeFile) writeWorkbook(w io.Writer) error {
	book, names := excelize.NewFile(), f.names()
	err, line := book.SetSheetRow("Sheet1", "A1", &names), 1
	for row := range f.all() {
		line++
		err = cmp.Or(err, book.SetSheetRow("Sheet1", fmt.Sprint("A", line), new(slices.Clone(row))))
	}
	return cmp.Or(err, book.Write(w), book.Close())
}
