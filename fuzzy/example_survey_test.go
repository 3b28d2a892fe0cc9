package fuzzy_test

import (
	"fmt"
	"log"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func ExampleSurvey_Usage() {
	model, err := fuzzy.Load("testdata/format1.json")
	if err != nil {
		log.Fatal(err)
	}
	rows := []float64{10, 0, 15, 0, 30, 1} // the temperature, then the index of the fuel
	for _, rule := range model.Survey().Usage(rows, 1).Ranked {
		fmt.Printf("%.0f%%: %s\n", 100*rule.Share, rule.Abridged)
	}
	// Output: 58%: IF temperature is low (near 12) AND fuel is gas THEN power is about 471.1, falling with temperature
}
