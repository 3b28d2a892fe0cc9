package report_test

import (
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/report"
)

func Example() {
	model, err := fuzzy.Load("../fuzzy/testdata/format1.json")
	if err != nil {
		log.Fatal(err)
	}
	table, err := datasets.Read(strings.NewReader("temperature,fuel,power\n12,gas,470\n27,oil,440\n"), "test.csv")
	if err != nil {
		log.Fatal(err)
	}
	r, err := report.New("Power plant", model, table)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Plots())
	fmt.Println(r.WriteHTML(io.Discard), r.WritePlot(io.Discard, "sets:temperature", "svg"))
	// Output:
	// [surface fit coverage sets:temperature]
	// <nil> <nil>
}
