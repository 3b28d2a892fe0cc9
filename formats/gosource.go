package formats

import (
	"bytes"
	"embed"
	"fmt"
	"go/format"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(templateFiles, "templates/*.tmpl"))

// goModel is what the templates know of a model.
type goModel struct {
	Package, Kind       string
	Inputs, Outputs     []goField
	Classes             []string
	Width               int
	FlagKey, DefaultKey string

	Schema, System string // as literals
	Packed         []byte
	PackedFile     string
	Recorded       []recordedRow
	// Answered is set for a network that was trained on rules.
	Answered []recordedAnswer
}

// goField is a column as a field of Input or Output.
type goField struct {
	fuzzy.Column
	Field string
}

// Type is the field's Go type.
func (f goField) Type() string {
	if f.IsText() {
		return "string"
	}
	return "float64"
}

// Comment tells the reader of the struct what the field takes.
func (f goField) Comment() string {
	const mostShown = 8
	switch {
	case len(f.Categories) > mostShown:
		return fmt.Sprintf("%q: one of %d categories", f.Name, len(f.Categories))
	case f.IsText():
		return fmt.Sprintf("%q: one of %q", f.Name, f.Categories)
	case f.Grade:
		return fmt.Sprintf("%q: a grade from 0 to 1", f.Name)
	case f.Stated && f.Min < f.Max:
		return fmt.Sprintf("%q: %s to %s", f.Name, fuzzy.FormatNumber(f.Min), fuzzy.FormatNumber(f.Max))
	case f.Min < f.Max:
		text := fmt.Sprintf("%q: %s to %s", f.Name, fuzzy.FormatNumber(f.Min), fuzzy.FormatNumber(f.Max))
		for _, indicator := range f.Indicators {
			text += " or " + f.Label(indicator)
		}
		return text + " in training"
	}
	return strconv.Quote(f.Name)
}

func goFields(columns []fuzzy.Column, reserved ...string) []goField {
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	var fields []goField
	for i, name := range fieldNames(names, reserved...) {
		fields = append(fields, goField{columns[i], name})
	}
	return fields
}

// generate returns the files of the package by name.
func generate(model *fuzzy.Model, packageName string) (map[string][]byte, error) {
	schema := model.Schema()
	m := goModel{
		Package: packageName, Kind: model.Kind(), Classes: schema.Outputs[0].Categories, Width: schema.Width(), PackedFile: packedFile,
		FlagKey: freeKey("out_of_range", schema), DefaultKey: freeKey("defaulted", schema),
		Inputs: goFields(schema.Inputs), Outputs: goFields(schema.Outputs, "OutOfRange", "Defaulted", "Probabilities"),
	}
	m.Schema = goLiteral(schema)
	m.System, m.Packed = packedLiteral(model.System())
	var err error
	if m.Recorded, err = record(model, m.Inputs); err != nil {
		return nil, err
	}
	files, err := copyEngine(model.System(), packageName)
	if err != nil {
		return nil, err
	}
	names := []string{"model.go", "model_json.go", "model_parameters.go", "model_test.go"}
	if net, ok := model.System().(*fuzzy.RuleNet); ok {
		if m.Answered, err = recordAnswers(model, net); err != nil {
			return nil, err
		}
		names = append(names, "model_answers.go", "model_answers_test.go")
	}
	for _, name := range names {
		text := bytes.NewBufferString(generatedMark + "\n\n")
		if err := templates.ExecuteTemplate(text, name+".tmpl", m); err != nil {
			return nil, err
		}
		if files[name], err = format.Source(text.Bytes()); err != nil {
			return nil, fmt.Errorf("generating %s: %w", name, err)
		}
	}
	if m.Packed != nil {
		files[packedFile] = m.Packed
	}
	return files, nil
}

// freeKey lengthens a JSON key until no output has it.
func freeKey(key string, schema fuzzy.Schema) string {
	for slices.ContainsFunc(schema.Outputs, func(c fuzzy.Column) bool { return c.Name == key }) {
		key += "_"
	}
	return key
}

// recordedRow is a row of the generated test, as Go source.
type recordedRow struct {
	Input, Prediction, Class      string
	OutOfRange, Defaulted, Silent bool
}

// record predicts a row with missing values, rows within the training range or with its codes, and
// one far beyond it.
func record(model *fuzzy.Model, inputs []goField) ([]recordedRow, error) {
	const rows, mostMissing = 8, 16
	random := rand.New(rand.NewPCG(1, 2))
	recorded := make([]recordedRow, rows)
	for r := range recorded {
		row, prediction := make([]float64, len(inputs)), make([]float64, model.Schema().Width())
		var fields []string
		for i, input := range inputs {
			var source string
			row[i], source = input.example(r == 0 && i < mostMissing, r == rows-1, random)
			fields = append(fields, input.Field+": "+source)
		}
		status, err := model.Predict(row, prediction)
		if err != nil && status != fuzzy.NoRuleFired {
			return nil, fmt.Errorf("recording a row for the generated test: %w", err)
		}
		recorded[r] = recordedRow{Input: strings.Join(fields, ", "), OutOfRange: status == fuzzy.OutOfRange, Defaulted: status == fuzzy.Defaulted}
		if recorded[r].Silent = status == fuzzy.NoRuleFired; recorded[r].Silent {
			continue
		}
		recorded[r].Prediction = goLiteral(prediction)
		if model.Schema().Classifies() {
			recorded[r].Class = model.Schema().Class(prediction)
		}
	}
	return recorded, nil
}

// example draws a value of an input, both raw and as Go source.
func (f goField) example(missing, far bool, random *rand.Rand) (float64, string) {
	switch {
	case f.IsText():
		text := ""
		if !missing {
			text = f.Categories[random.IntN(len(f.Categories))]
		}
		return f.Category(text), strconv.Quote(text)
	case f.Grade:
		grade := float64(random.IntN(101)) / 100
		return grade, fuzzy.FormatNumber(grade)
	}
	value := f.Mean + f.Scale*random.NormFloat64()
	switch {
	case missing:
		value = math.NaN()
	case far:
		value = f.Max + 10*f.Scale
	case len(f.Indicators) > 0 && random.IntN(2) == 0:
		value = f.Indicators[random.IntN(len(f.Indicators))].Example()
	case f.Min < f.Max:
		value = min(max(value, f.Min), f.Max)
	}
	if math.IsNaN(value) {
		return value, "math.NaN()"
	}
	return value, strconv.FormatFloat(value, 'g', -1, 64)
}
