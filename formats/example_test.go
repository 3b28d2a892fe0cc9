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
