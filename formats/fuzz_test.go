package formats

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

var (
	// modelParts are numbers, strings and innermost lists and objects; modelLines are whole lines.
	modelParts = []*regexp.Regexp{
		regexp.MustCompile(`-?\d[\d.]*(e[-+]?\d+)?|"[^"]*"|'[^']*'|true|false`),
		regexp.MustCompile(`\[[^\[\]]*\]|\{[^{}]*\}`),
		regexp.MustCompile(`.*\n`),
	}
	damages = []string{"", "0", "-1", "3", "60000", "30000000", "4294967296", "9223372036854775807", "1e308", "1e-320", "null", "[]", "[[]]", "[0]", "{}", `""`}
)

func storedModels() []string {
	paths, _ := filepath.Glob("../fuzzy/testdata/*.json")
	return append(paths, "testdata/heater.fis", "testdata/greenhouse.fll")
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// tryDamaged replaces one part of a stored model. The result must be refused or usable, in little memory.
func tryDamaged(t *testing.T, path string, part []int, text []byte, damage string) {
	t.Helper()
	text = slices.Concat(text[:part[0]], []byte(damage), text[part[1]:])
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%s with %q after %q: %v", path, damage, text[max(part[0]-40, 0):part[0]], cause)
		}
	}()
	before := allocated()
	var model *fuzzy.Model
	if parse := parsers[filepath.Ext(path)]; parse == nil {
		model, _ = fuzzy.Decode(text)
	} else if base, _, err := parse(text); err == nil {
		model, _ = fuzzy.New(base.Schema(), base)
	}
	if model != nil {
		row := make([]float64, len(model.Schema().Inputs))
		for i, input := range model.Schema().Inputs {
			row[i] = input.Fill
		}
		_, _ = model.Predict(row, make([]float64, model.Schema().Width()))
		_, _ = model.Explain(row, 3)
		_ = model.WriteRules(io.Discard)
	}
	if used := allocated() - before; used > 1<<30 {
		t.Errorf("%s with %q after %q takes %d MB", path, damage, text[max(part[0]-40, 0):part[0]], used>>20)
	}
}

func FuzzLoad(f *testing.F) {
	for i := range 400 {
		f.Add(uint8(i), uint8(i/7), uint16(i*i), damages[i%len(damages)])
	}
	paths := storedModels()
	f.Fuzz(func(t *testing.T, file, kind uint8, part uint16, damage string) {
		path := paths[int(file)%len(paths)]
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if parts := modelParts[int(kind)%len(modelParts)].FindAllIndex(text, -1); len(parts) > 0 {
			tryDamaged(t, path, parts[int(part)%len(parts)], text, damage)
		}
	})
}
