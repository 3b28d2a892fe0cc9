package trainer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

// A network learns two rules, with a perceptron for each condition, and answers words.
func ExampleTrain_rulenet() {
	rules, options := datasets.BankLoan(), trainer.Options{Kind: "rulenet"}
	options.Decompose = trainer.PerceptronMaps // leave this out for one network
	var err error
	if options.From, err = fuzzy.New(rules.Schema(), rules); err != nil { // or formats.Load("rules.fll")
		log.Fatal(err)
	}
	data, err := trainer.Prepare(nil, datasets.Spec{}, options)
	if err != nil {
		log.Fatal(err)
	}
	result, err := trainer.Train(context.Background(), data, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, ratio := range []string{"good", "bad"} {
		model, row, err := result.Model.Read(map[string]any{"score": "high", "ratio": ratio, "credit": 1})
		if err != nil {
			log.Fatal(err)
		}
		answers, _, err := model.Answers(row)
		fmt.Printf("%s %.1f %v\n", answers[0].Label, answers[0].Centroid, err)
	}
	// Output:
	// approve 8.4 <nil>
	// not known NaN <nil>
}

// A 2-3-3-2 network learns the membership functions of two regions, by plain gradient descent.
func ExampleTrain_membership() {
	options := trainer.Options{Kind: "membership"}
	options.Hidden, options.Plain, options.Rate, options.ErrorLimit = []int{3, 3}, true, 0.3, 0.001
	table, _ := datasets.Regions()
	data, err := trainer.Prepare(table, datasets.Spec{Targets: []string{"region*"}}, options)
	if err != nil {
		log.Fatal(err)
	}
	result, err := trainer.Train(context.Background(), data, options)
	if err != nil {
		log.Fatal(err)
	}
	grades := make([]float64, 2)
	_, err = result.Model.Predict([]float64{0.14, 0.21}, grades)
	fmt.Printf("%.1f %v\n", grades, err)
	// Output: [1.0 0.0] <nil>
}
