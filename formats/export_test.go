package formats

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/token"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func numbers(names ...string) []fuzzy.Column {
	var columns []fuzzy.Column
	for i, name := range names {
		mean := float64(100 * i)
		columns = append(columns, fuzzy.Column{Name: name, Mean: mean, Scale: 3, Min: mean - 6, Max: mean + 6, Fill: mean + 1})
	}
	return columns
}

func randomModel(schema fuzzy.Schema, sets, order int, grid bool) *fuzzy.Model {
	random := rand.New(rand.NewPCG(1, 1))
	s := &fuzzy.Sugeno{Sets: make([][]fuzzy.Gaussian, schema.Features()), Grid: grid, Averaged: !grid, Order: order, Outputs: schema.Width()}
	for i := range len(s.Sets) * sets {
		s.Sets[i/sets] = append(s.Sets[i/sets], fuzzy.Gaussian{Centre: random.NormFloat64(), Width: 1 + random.Float64()})
	}
	for range s.Rules() * s.Outputs * (order*len(s.Sets) + 1) {
		s.Conclusions = append(s.Conclusions, random.NormFloat64())
	}
	return must(fuzzy.New(schema, s))
}

func randomRelation(rows, cols int, norms fuzzy.Norms) *fuzzy.Model {
	random, names := rand.New(rand.NewPCG(1, 1)), make([]string, rows+cols)
	for i := range names {
		names[i] = fmt.Sprint("g", i)
	}
	relation := &fuzzy.Relation{Rows: rows, Cols: cols, Norms: norms, Matrix: make([]float32, rows*cols)}
	for i := range relation.Matrix {
		relation.Matrix[i] = random.Float32()
	}
	return must(fuzzy.New(fuzzy.Schema{Inputs: fuzzy.GradeColumns(names[:rows]...), Outputs: fuzzy.GradeColumns(names[rows:]...)}, relation))
}

func smallModel() *fuzzy.Model {
	return randomModel(fuzzy.Schema{Inputs: numbers("a", "b"), Outputs: numbers("y")}, 3, 0, true)
}

func goCommand(t *testing.T, folder string, stdin []byte, args ...string) []byte {
	t.Helper()
	command := exec.Command("go", args...)
	var stderr bytes.Buffer
	command.Dir, command.Stdin, command.Stderr = folder, bytes.NewReader(stdin), &stderr
	command.Env = append(os.Environ(), "GOWORK=off", "GOFLAGS=", "GOPROXY=off")
	out, err := command.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%.3000s%.3000s", strings.Join(args, " "), err, out, &stderr)
	}
	return out
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// service is a user's program. It answers each line of JSON with a prediction or an error.
const service = `package main

import (
	"bufio"
	"encoding/json"
	"os"
	"testing"

	model "example.com/service/internal/my-model"
)

func answer(line []byte) (model.Output, error) {
	var in, again model.Input
	if err := json.Unmarshal(line, &in); err != nil {
		return model.Output{}, err
	}
	if text, err := json.Marshal(in); err != nil || json.Unmarshal(text, &again) != nil {
		panic("the input does not survive JSON")
	}
	out, err := model.Predict(again)
	if err != nil {
		return out, err
	}
	var back model.Output
	if text, err := json.Marshal(out); err != nil || json.Unmarshal(text, &back) != nil || back != out {
		panic("the output does not survive JSON")
	}
	if testing.AllocsPerRun(10, func() { model.Predict(in) }) > 0 {
		panic("Predict allocates")
	}
	return out, nil
}

func main() {
	lines, results := bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)
	for lines.Scan() {
		if out, err := answer(lines.Bytes()); err != nil {
			results.Encode(map[string]string{"error": err.Error()})
		} else {
			results.Encode(out)
		}
	}
}
`

var awkwardNames = []string{
	"flow (m3/h)", "flow_m3_h", "FlowM3H", "type", "2nd", "温度", "é", "_", "-", `say "hi"`, "two\nlines", "*/ //go:embed x",
	"back`tick", `back\slash`, "a,omitempty", "MarshalJSON", "x", "X", "{{.}}", "\uFEFF",
}

func TestGeneratedCodeEqualsTheEngine(t *testing.T) {
	var many []string
	for i := range 500 {
		many = append(many, fmt.Sprint("x", i))
	}
	zone := fuzzy.Column{Name: "zone", Categories: []string{"7", "no\"rth\n"}, Fill: 1}
	for name, model := range map[string]*fuzzy.Model{
		"grid":             smallModel(),
		"awkward names":    randomModel(fuzzy.Schema{Inputs: append(numbers(awkwardNames...), zone), Outputs: numbers("out of range", "OutOfRange", "func")}, 5, 1, false),
		"classifier":       randomModel(fuzzy.Schema{Inputs: append(numbers("a"), zone), Outputs: []fuzzy.Column{{Name: "probabilities", Categories: awkwardNames}}}, 3, 1, true),
		"relation":         randomRelation(5, 3, fuzzy.MinMax),
		"large relation":   randomRelation(300, 200, fuzzy.MaxProduct),
		"logic":            must(fuzzy.Load("../fuzzy/testdata/logic.json")),
		"membership":       must(fuzzy.Load("../fuzzy/testdata/membership.json")),
		"rulenet":          must(fuzzy.Load("../fuzzy/testdata/rulenet.json")),
		"decomposed":       must(fuzzy.Load("../fuzzy/testdata/rulenet-relations.json")),
		"logic regression": must(fuzzy.Load("../fuzzy/testdata/logic-regression.json")),
		"indicators":       must(fuzzy.Load("../fuzzy/testdata/indicators-sugeno.json")),
		"large":            randomModel(fuzzy.Schema{Inputs: numbers(many...), Outputs: numbers("y", "z")}, 256, 1, false),
	} {
		t.Run(name, func(t *testing.T) {
			module := t.TempDir()
			writeFile(t, filepath.Join(module, "go.mod"), "module example.com/service\n\ngo 1.22\n")
			writeFile(t, filepath.Join(module, "main.go"), service)
			if written := must(WriteGo(model, filepath.Join(module, "internal", "my-model"))); written.Name != "mymodel" || written.Module != "" {
				t.Errorf("%v", written)
			}
			goCommand(t, module, nil, "vet", "./...") // which refuses any API newer than Go 1.22
			goCommand(t, module, nil, "test", "-vet=off", "./internal/...")
			compare(t, model, module)
		})
	}
}

// compare sends the service ordinary, missing, far and absurd rows, and then one with no keys.
func compare(t *testing.T, model *fuzzy.Model, module string) {
	schema, random := model.Schema(), rand.New(rand.NewPCG(2, 2))
	var rows []map[string]any
	var requests bytes.Buffer
	for r, spread := range []float64{1, 1, 1, 1, 1, 50, 1e300} {
		row := map[string]any{}
		for _, input := range schema.Inputs {
			if row[input.Name] = input.Mean + spread*input.Scale*random.NormFloat64(); r == 0 {
				row[input.Name] = nil
			} else if input.Grade {
				row[input.Name] = spread * random.Float64()
			} else if input.IsText() {
				row[input.Name] = []any{"7", 7, "unseen", ""}[r%4]
			}
		}
		rows = append(rows, row)
		fmt.Fprintf(&requests, "%s\n", must(json.Marshal(row)))
	}
	answers := json.NewDecoder(bytes.NewReader(goCommand(t, module, append(requests.Bytes(), "{}\n"...), "run", ".")))
	next := func() (answer map[string]any) {
		if err := answers.Decode(&answer); err != nil {
			t.Fatal(err)
		}
		return answer
	}
	for r, row := range rows {
		got, want := next(), make([]float64, schema.Width())
		status, err := model.Predict(must(schema.Row(row)), want)
		if err != nil {
			if got["error"] != err.Error() {
				t.Errorf("row %d: got %v, want the error %v", r, got, err)
			}
			continue
		}
		for k, name := range schema.PredictionNames() {
			if value, ok := got[name].(float64); !ok || math.Abs(value-want[k]) > 1e-12*(1+math.Abs(want[k])) {
				t.Errorf("row %d: %q is %v, want %v", r, name, got[name], want[k])
			}
		}
		if (got["out_of_range"] == true) != (status == fuzzy.OutOfRange) || (got["defaulted"] == true) != (status == fuzzy.Defaulted) ||
			schema.Classifies() && got[schema.Outputs[0].Name] != schema.Class(want) {
			t.Errorf("row %d has the wrong flag or class: %v", r, got)
		}
	}
	if got := fmt.Sprint(next()["error"]); !strings.Contains(got, "is absent") {
		t.Errorf("a row with no keys gave %s", got)
	}
}

func TestPackageOnItsOwn(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "2nd try", "main")
	if inModule(folder) {
		t.Skip("the temporary folder is inside a module")
	}
	if written := must(WriteGo(smallModel(), folder)); written.Module != "fuzzygrad.local/modelmain" {
		t.Errorf("%v", written)
	}
	goCommand(t, folder, nil, "test", ".")
}

func TestAnotherKindLeavesOnlyTheFilesThatItNeeds(t *testing.T) {
	net := must(fuzzy.Load("../fuzzy/testdata/rulenet.json"))
	t.Chdir(t.TempDir())
	must(WriteGo(net, "."))
	must(WriteGo(smallModel(), "."))
	want := "engine_gaussian.go engine_indicator.go engine_linear.go engine_predictor.go engine_schema.go engine_sugeno.go " +
		"engine_sugeno_runner.go engine_tables.go go.mod model.go model_json.go model_parameters.go model_test.go"
	if got := strings.Join(must(filepath.Glob("*")), " "); got != want {
		t.Errorf("the folder holds %s", got)
	}
}

func TestOnlyGeneratedFilesAreReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	mine := map[string]string{"go.mod": "module mine\n", "extra.go": "package plant\n", "notes.txt": "mine"}
	for name, text := range mine {
		writeFile(t, name, text)
	}
	writeFile(t, "engine_otherkind.go", generatedMark+"\n\npackage plant\n")
	must(WriteGo(smallModel(), "."))
	first := must(os.ReadFile("model_parameters.go"))
	must(WriteGo(smallModel(), "."))
	if again := must(os.ReadFile("model_parameters.go")); !bytes.Equal(first, again) || !bytes.Contains(again, []byte("\npackage plant\n")) {
		t.Errorf("the second export differs, or is in another package:\n%s", again)
	}
	if _, err := os.Stat("engine_otherkind.go"); err == nil {
		t.Error("a stale generated file is left")
	}

	mine["model_test.go"], mine["model_parameters.go"] = "package plant // mine\n", string(first)
	writeFile(t, "model_test.go", mine["model_test.go"])
	_, err := WriteGo(randomModel(smallModel().Schema(), 2, 1, false), ".")
	if err == nil || !strings.Contains(err.Error(), "model_test.go was not generated") {
		t.Errorf("got %v, want a refusal", err)
	}
	for name, text := range mine {
		if string(must(os.ReadFile(name))) != text {
			t.Errorf("%s changed", name)
		}
	}
}

func TestAnyNamesMakeIdentifiers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.StringMatching(`[aAX2_ ]{0,3}`), rapid.SampledFrom([]string{"go", "init", "string"}))).Draw(t, "names")
		fields := fieldNames(names)
		for i, field := range fields {
			if !token.IsIdentifier(field) || !token.IsExported(field) || slices.Contains(fields[:i], field) {
				t.Fatalf("%q became the field %q", names[i], field)
			}
			if name := packageName(names[i]); !token.IsIdentifier(name) || name == "init" {
				t.Fatalf("%q became the package %q", names[i], name)
			}
		}
	})
}
