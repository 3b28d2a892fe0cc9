package fuzzy

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

// Every later version must read this file and give these predictions, which were computed apart
// from this package, straight from the formulas.
func TestFormatOne(t *testing.T) {
	m := must(Load("testdata/format1.json"))
	var rows []struct {
		Inputs map[string]any
		Power  float64
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/format1.predictions.json")), &rows); err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		power := make([]float64, 1)
		must(m.Predict(must(m.Schema().Row(row.Inputs)), power))
		wantNear(t, "power", power, row.Power)
	}
	if got := must(m.Encode()); !bytes.Equal(got, savedToday("testdata/format1.json")) {
		t.Errorf("the layout changed:\n%s", got)
	}
}

// savedToday is a file of format 1 as it is saved again: only the number of its format changes.
func savedToday(path string) []byte {
	return bytes.Replace(must(os.ReadFile(path)), []byte(`"format": 1`), []byte(`"format": 2`), 1)
}

func wantRoundTrip(t failer, m *Model) []byte {
	t.Helper()
	data := must(m.Encode())
	if again := must(Decode(data)); !reflect.DeepEqual(again.System(), m.System()) || !reflect.DeepEqual(again.Schema(), m.Schema()) {
		t.Errorf("the model changed on its way through:\n%.2000s", data)
	}
	return data
}

func TestAnyModelAndNameRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, _ := drawModel(t)
		m.Schema().Inputs[0].Name = rapid.StringMatching(`[\\"\[\]{},:<\n é]{1,8}`).Draw(t, "name")
		wantRoundTrip(t, m)
	})
}

func TestLargeMatricesArePackedWithoutLoss(t *testing.T) {
	m := randomModel(1, 600, 32, 1, false, false)
	if data := wantRoundTrip(t, m); bytes.Count(data, []byte(`"float64"`)) != 3 {
		t.Error("the three matrices are not packed as float64")
	}
	conclusions := m.System().(*Sugeno).Conclusions
	for i, value := range conclusions {
		conclusions[i] = float64(float32(value))
	}
	if data := wantRoundTrip(t, m); bytes.Count(data, []byte(`"float32"`)) != 1 {
		t.Error("the conclusions are not packed as float32")
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	good := string(must(os.ReadFile("testdata/format1.json")))
	for _, c := range [][3]string{
		{good, "", "not a model file"},
		{good, "a,b\n1,2\n", "not a model file"},
		{good, `{"name": "x"}`, `no "format" number`},
		{good, good + "}", "damaged model file: line 33"},
		{`"format": 1`, `"format": 3, "new": 1`, "format 3, and this version reads only up to format 2"},
		{`"sugeno"`, `"neural"`, `the kind "neural"`},
		{`"averaged"`, `"average"`, `unknown field "average"`},
		{`"scale": 8`, `"scale": 0`, `column "temperature": the scale is 0`},
		{`"min": 2`, `"min": 99`, "is empty"},
		{`"fill": 1}`, `"fill": 2}`, "not the index of a category"},
		{`"oil"`, `"gas"`, `"gas" is used twice`},
		{`"power"`, `"fuel"`, `"fuel" is used twice`},
		{`, "oil"], "fill": 1`, `]`, "sets for 3 features"},
		{`"order": 1`, `"order": 2`, "the order is 2"},
		{`"outputs": 1`, `"outputs": -1`, "-1 outputs"},
		{`"grid": false`, `"grid": true`, "8 rules need 32 numbers"},
		{`[2, 2, 2]`, `[2, 2, 9000000000]`, "do not match set_counts"},
		{`[2, 2, 2]`, `[2, 2]`, "do not match set_counts"},
		{`[2, 2, 2]`, `[2, 1, 3]`, "wrong number of sets"},
		{`[0.5, 0.75]`, `[0, 0.75]`, "width 0"},
		{`-1.25`, `null`, "null instead of a number"},
		{`-1.25`, `1e999`, "damaged"},
		{`"widths": [`, `"widths": {"float32": "AAA="}, "centres": [`, "whole numbers"},
	} {
		_, err := Decode([]byte(strings.Replace(good, c[0], c[1], 1)))
		wantError(t, err, c[2])
	}
	for end := range len(good) - 1 {
		if _, err := Decode([]byte(good[:end])); err == nil {
			t.Errorf("the first %d bytes make a model", end)
		}
	}
}

func TestNewRefusesWhatIsNotFinite(t *testing.T) {
	for _, spoil := range []func(Schema, *Sugeno){
		func(_ Schema, s *Sugeno) { s.Conclusions[1] = math.NaN() },
		func(_ Schema, s *Sugeno) { s.Sets[1][0].Centre = math.Inf(1) },
		func(_ Schema, s *Sugeno) { s.Sets[0][1].Width = math.NaN() },
		func(schema Schema, _ *Sugeno) { schema.Outputs[0].Mean = math.NaN() },
	} {
		m := randomModel(1, 2, 2, 1, false, false)
		spoil(m.Schema(), m.System().(*Sugeno))
		if _, err := New(m.Schema(), m.System()); err == nil {
			t.Error("a spoilt model was accepted")
		}
	}
}

func fileNames(folder string) []string {
	var names []string
	for _, entry := range must(os.ReadDir(folder)) {
		names = append(names, entry.Name())
	}
	return names
}

func TestSave(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs permissions and symbolic links")
	}
	m := must(Load("testdata/format1.json"))
	t.Chdir(t.TempDir())
	for _, err := range []error{
		os.WriteFile("ordinary", nil, 0o666), os.WriteFile("private.json", []byte("old"), 0o600), os.Symlink("private.json", "link.json"),
		CheckWritable("unwritten.json"), CheckWritable("ordinary"), m.Save("new.json"), m.Save("link.json"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	mode := func(name string) os.FileMode { return must(os.Lstat(name)).Mode() }
	if mode("new.json") != mode("ordinary") || mode("private.json") != 0o600 || mode("link.json").IsRegular() {
		t.Errorf("the modes are %v, %v and %v", mode("new.json"), mode("private.json"), mode("link.json"))
	}
	must(Load("private.json"))
	for path, want := range map[string]string{"absent/model.json": "the folder absent does not exist", ".": "it is a folder", "ordinary/model.json": "not a directory", "": "empty"} {
		wantError(t, CheckWritable(path), want)
		wantError(t, m.Save(path), want)
	}
	if got := fileNames("."); !slices.Equal(got, []string{"link.json", "new.json", "ordinary", "private.json"}) {
		t.Errorf("the folder holds %v", got)
	}
}

func TestSaveNewNeverReplaces(t *testing.T) {
	folder := t.TempDir()
	models, paths := make([]*Model, 4), make([]string, 4)
	var group sync.WaitGroup
	for i := range models {
		models[i] = randomModel(uint64(i), 1, 2, 0, false, false)
		group.Go(func() { paths[i] = must(models[i].SaveNew(filepath.Join(folder, "model.json"))) })
	}
	group.Wait()
	for i, m := range models {
		if !reflect.DeepEqual(must(Load(paths[i])).System(), m.System()) {
			t.Errorf("%s holds another model", paths[i])
		}
	}
	if got := fileNames(folder); !slices.Equal(got, []string{"model-2.json", "model-3.json", "model-4.json", "model.json"}) {
		t.Errorf("the folder holds %v", got)
	}
}
