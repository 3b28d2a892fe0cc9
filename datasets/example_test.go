package datasets_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func ExamplePrepare() {
	table, err := datasets.Read(strings.NewReader("weight,origin,mpg\n2000,japan,34\n?,usa,20\n4000,usa,13\n"), "cars.csv")
	if err != nil {
		log.Fatal(err)
	}
	data, err := datasets.Prepare(table, datasets.Spec{Targets: []string{"mpg"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(data.Schema.FeatureNames(), data.Rows.X)
	fmt.Println(strings.Join(data.Notes, "\n"))
	// Output:
	// [weight origin=japan origin=usa] [-1 1 0 0 0 1 1 0 1]
	// regression of mpg from 2 inputs in 3 rows
	// inputs: weight, origin
	// text inputs, with their numbers of categories: origin (2)
	// cars.csv: filled 1 missing value of "weight" with the training median, 3000
	// too few rows to set any aside for validation
}

// fahrenheit is a model of one rule; fuzzy.Load would read a trained one.
func fahrenheit() *fuzzy.Model {
	model, err := fuzzy.New(
		fuzzy.Schema{Inputs: []fuzzy.Column{{Name: "celsius", Scale: 1}}, Outputs: []fuzzy.Column{{Name: "fahrenheit", Scale: 1}}},
		&fuzzy.Sugeno{Sets: [][]fuzzy.Gaussian{{{Centre: 0, Width: 100}}}, Order: 1, Outputs: 1, Conclusions: []float64{1.8, 32}})
	if err != nil {
		log.Fatal(err)
	}
	return model
}

func ExamplePredict() {
	rows := strings.NewReader("city,celsius\nOslo,5\nCairo,30\n")
	if _, err := datasets.Predict(os.Stdout, fahrenheit(), rows, "today.csv", []string{"city"}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// city,fahrenheit
	// Oslo,41
	// Cairo,86
}

func ExampleScore() {
	table, err := datasets.NewTable("readings", []string{"celsius", "fahrenheit"}, [][]float64{{5, 30}, {42, 85}})
	if err != nil {
		log.Fatal(err)
	}
	score, _, err := datasets.Score(fahrenheit(), table, "")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("RMSE %.1f\n", score.RMSE[0])
	// Output: RMSE 1.0
}

func ExampleSpool() {
	data, err := datasets.Prepare(datasets.Friedman(10_000, 5, 1), datasets.Spec{Memory: 480_000})
	if err != nil {
		log.Fatal(err)
	}
	defer data.Close()
	batch := datasets.Rows{N: 100, X: make([]float32, 100*5), Y: make([]float32, 100)}
	fmt.Println(data.Spool.Len(), data.Train, data.Valid.N, data.Spool.Read(batch, 8400))
	// Output: 8500 2500 1500 <nil>
}
