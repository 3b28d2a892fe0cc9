package formats_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func ExampleWriteGo() {
	model, err := fuzzy.Load("../fuzzy/testdata/format1.json")
	if err != nil {
		log.Fatal(err)
	}
	project, err := os.MkdirTemp("", "project")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(project)
	written, err := formats.WriteGo(model, filepath.Join(project, "power-model"))
	fmt.Println(written.Name, err)
	// Output: powermodel <nil>
}

func ExampleLoad() {
	model, err := formats.Load("testdata/heater.fis")
	if err != nil {
		panic(err)
	}
	power := make([]float64, 1)
	if _, err := model.Predict([]float64{15, 3}, power); err != nil {
		panic(err)
	}
	fmt.Printf("%.2f\n", power[0])

	base, _ := model.RuleBase()
	_, notes, _ := formats.EncodeFLL(base)
	fmt.Println(notes[len(notes)-1])
	// Output:
	// 72.69
	// "room (°C)" is called room_C in the file
}
