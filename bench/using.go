package main

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

func init() {
	flag.Bool("using", false, "time each way of using a trained model; a .fis or .fll file is timed beside fuzzylite")
	modes = append(modes, mode{"using", "[MODEL ... | recall | loading | FILE.fis ...]", timeUsing})
}

// timeUsing prints the tables that the names ask for: a specimen's name or its start, a table's, or a file's.
func timeUsing(device kernels.Device, names []string) error {
	folder, err := os.MkdirTemp("", "using")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if len(names) > 0 && filepath.Ext(names[0]) != "" {
		return timeBesideFuzzylite(folder, names)
	}
	starts := func(name string) func(string) bool {
		return func(start string) bool { return strings.HasPrefix(name, start) }
	}
	wanted := func(name string) bool { return len(names) == 0 || slices.ContainsFunc(names, starts(name)) }
	chosen := slices.DeleteFunc(slices.Clone(specimens), func(s specimen) bool { return !wanted(s.name) })
	if len(chosen) == 0 && !wanted("recall") && !wanted("loading") {
		return fmt.Errorf("no model or table of -using starts with any of %q", names)
	}
	if len(chosen) > 0 {
		err = timeSpecimens(folder, chosen)
	}
	if err == nil && wanted("recall") {
		err = timeRecall(device)
	}
	if err == nil && wanted("loading") {
		err = timeLoading(folder)
	}
	return err
}

// stopwatch times calls, and keeps the first error, after which it makes no more.
type stopwatch struct{ err error }

// seconds is the least time of as many calls as start within 0.2 s.
func (s *stopwatch) seconds(call func() error) float64 {
	least := math.Inf(1)
	for start := time.Now(); s.err == nil && time.Since(start) < 200*time.Millisecond; {
		before := time.Now()
		s.err = call()
		least = min(least, time.Since(before).Seconds())
	}
	return least
}

// perRow is the time of Predict on one core.
func (s *stopwatch) perRow(model *fuzzy.Model, rows []float64) float64 {
	inputs, prediction := len(model.Schema().Inputs), make([]float64, model.Schema().Width())
	return s.seconds(func() error {
		for row := range slices.Chunk(rows, inputs) {
			if status, err := model.Predict(row, prediction); err != nil && status != fuzzy.NoRuleFired {
				return err
			}
		}
		return nil
	}) / float64(len(rows)/inputs)
}

// runIn runs a program in a folder. Its results are returned, or discarded if they are not wanted.
func runIn(folder string, wanted bool, words ...string) (string, error) {
	var results, notes bytes.Buffer
	command := exec.Command(words[0], words[1:]...)
	if command.Dir, command.Stderr = folder, &notes; wanted {
		command.Stdout = &results
	}
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%.200s: %w\n%s", strings.Join(words, " "), err, &notes)
	}
	return results.String(), nil
}

// evenRows draws values of six decimal places from the columns' ranges, or their categories.
func evenRows(columns []fuzzy.Column, count int) []float64 {
	r, rows := rand.New(rand.NewPCG(3, 4)), make([]float64, 0, count*len(columns))
	for range count {
		for _, c := range columns {
			if c.IsText() {
				rows = append(rows, float64(r.IntN(len(c.Categories))))
			} else {
				rows = append(rows, math.Round(1e6*(c.Min+(c.Max-c.Min)*r.Float64()))/1e6)
			}
		}
	}
	return rows
}

// writeEvenRows writes a table with a header.
func writeEvenRows(path string, columns []fuzzy.Column, count int, separator byte) error {
	var text []byte
	for _, c := range columns {
		text = append(append(text, c.Name...), separator)
	}
	for i, value := range evenRows(columns, count) {
		c := &columns[i%len(columns)]
		if i%len(columns) == 0 {
			text[len(text)-1] = '\n'
		}
		if c.IsText() {
			text = append(append(text, c.Categories[int(value)]...), separator)
		} else {
			text = append(strconv.AppendFloat(text, value, 'f', -1, 64), separator)
		}
	}
	text[len(text)-1] = '\n'
	return os.WriteFile(path, text, 0o666)
}

func timeSpecimens(folder string, chosen []specimen) error {
	program := filepath.Join(folder, "fuzzy.exe")
	if _, err := runIn("", false, "go", "build", "-o", program, "github.com/fuzzygrad/fuzzygrad/cmd/fuzzy"); err != nil {
		return err
	}
	fmt.Println("model\tsize\tPredict, µs\tgenerated Go, µs\tPredictBatch, rows/s\tfuzzy predict, rows/s\tof one row, ms")
	others := "\nmodel\trows\tms: save\tload\tscore\trules\texplain\treport\texport\n"
	for _, s := range chosen {
		own := filepath.Join(folder, s.name)
		if err := os.Mkdir(own, 0o777); err != nil {
			return err
		}
		predicting, other, err := s.time(program, own)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		fmt.Printf("%s\t%s\t%s\n", s.name, s.size, predicting)
		others += s.name + "\t" + other + "\n"
	}
	fmt.Print(others)
	return nil
}

// time gives the specimen's cells in the table of predictions, and in that of the other commands.
func (s specimen) time(program, folder string) (predicting, other string, err error) {
	model, err := s.model()
	if err != nil {
		return "", "", err
	}
	var watch stopwatch
	schema, path := model.Schema(), filepath.Join(folder, "model.json")
	columns := slices.Concat(schema.Inputs, schema.Outputs)
	rowsIn := func(seconds, perRow float64) int { return min(max(int(seconds/perRow), 8), 1e6, 12e6/len(columns)) }
	few := evenRows(schema.Inputs, rowsIn(0.005, watch.perRow(model, evenRows(schema.Inputs, 8))))
	perRow := watch.perRow(model, few)
	count := rowsIn(0.5, perRow)
	rows := evenRows(schema.Inputs, count)
	batch := watch.seconds(func() error { _, _, err := model.PredictBatch(rows); return err })
	for name, count := range map[string]int{"one.csv": 1, "all.csv": count} {
		if err := writeEvenRows(filepath.Join(folder, name), columns, count, ','); err != nil {
			return "", "", err
		}
	}
	command := func(name string, words ...string) float64 {
		return watch.seconds(func() error {
			_, err := runIn(folder, false, slices.Concat([]string{program, name, path}, words)...)
			return err
		})
	}
	var values []string
	for i, input := range schema.Inputs {
		values = append(values, fmt.Sprint(input.Name, "=", rows[i]))
	}
	other = strconv.Itoa(count)
	for _, seconds := range []float64{
		watch.seconds(func() error { return model.Save(path) }), watch.seconds(func() error { _, err := fuzzy.Load(path); return err }),
		command("score", "all.csv"), command("rules"), command("explain", values...),
		command("report", "all.csv", "-o", "report.html"), command("export", "-o", "model"),
	} {
		other += fmt.Sprintf("\t%.1f", 1e3*seconds)
	}
	all, one := command("predict", "all.csv"), command("predict", "one.csv")
	if watch.err != nil {
		return "", "", watch.err
	}
	generated, err := timeGenerated(filepath.Join(folder, "model"), few)
	return fmt.Sprintf("%.3f\t%.3f\t%.0f\t%.0f\t%.1f", 1e6*perRow, 1e6*generated, float64(count)/batch, float64(count)/all, 1e3*one), other, err
}

// generatedTimer joins the tests of a generated package, whose Input is all numbers. It prints
// what stopwatch.perRow would.
const generatedTimer = `package model

import ("fmt"; "os"; "testing"; "time"; "unsafe")

func TestSpeed(t *testing.T) {
	data, err := os.ReadFile("rows.bin")
	if err != nil { t.Fatal(err) }
	rows, least := unsafe.Slice((*Input)(unsafe.Pointer(&data[0])), len(data)/int(unsafe.Sizeof(Input{}))), time.Hour
	for start := time.Now(); time.Since(start) < 200*time.Millisecond; {
		before := time.Now()
		for _, row := range rows {
			if _, err := Predict(row); err != nil && err != ErrNoRuleFired { t.Fatal(err) }
		}
		least = min(least, time.Since(before))
	}
	fmt.Println(least.Seconds() / float64(len(rows)))
}
`

// timeGenerated builds a generated package, which checks its recorded rows, and times its Predict.
func timeGenerated(folder string, rows []float64) (seconds float64, err error) {
	packed, err := binary.Append(nil, binary.NativeEndian, rows)
	if err != nil {
		return 0, err
	}
	for name, data := range map[string][]byte{"rows.bin": packed, "speed_test.go": []byte(generatedTimer)} {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o666); err != nil {
			return 0, err
		}
	}
	printed, err := runIn(folder, true, "go", "test", "-vet=off", "-trimpath")
	if err == nil {
		_, err = fmt.Sscan(printed, &seconds)
	}
	return seconds, err
}

// timeLoading reads a large rule base in each format.
func timeLoading(folder string) error {
	model, err := fuzzy.New(withSchema(sevenTermRules(7, false)))
	if err != nil {
		return err
	}
	var watch stopwatch
	fmt.Println("\nloading 823,543 rules from\tseconds")
	for _, extension := range []string{".json", ".fis", ".fll"} {
		path := filepath.Join(folder, "rules"+extension)
		if _, err := formats.Export(model, path); err != nil {
			return err
		}
		fmt.Printf("%s\t%.2f\n", extension, watch.seconds(func() error { _, err := formats.Load(path); return err }))
	}
	return watch.err
}
