package fuzzy_test

import (
	"fmt"
	"log"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func ExampleModel_Predict() {
	model, err := fuzzy.Load("testdata/format1.json")
	if err != nil {
		log.Fatal(err)
	}
	row, err := model.Schema().Row(map[string]any{"temperature": 5, "fuel": "gas"})
	if err != nil {
		log.Fatal(err)
	}
	power := make([]float64, model.Schema().Width())
	status, err := model.Predict(row, power)
	fmt.Printf("%.1f %v %v\n", power[0], status == fuzzy.InRange, err)
	// Output: 491.7 true <nil>
}

func plantModel() *fuzzy.Model {
	model, err := fuzzy.Load("testdata/format1.json")
	if err != nil {
		log.Fatal(err)
	}
	return model
}

func ExampleModel_PredictBatch() {
	model := plantModel()
	oil := model.Schema().Inputs[1].Category("oil")
	power, statuses, err := model.PredictBatch([]float64{20, oil, 90, oil})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f %v\n", power, statuses[1] == fuzzy.OutOfRange)
	// Output: [444.7 368.0] true
}

func ExampleModel_Rules() {
	for rule := range plantModel().Rules() {
		fmt.Println(rule.Conditions[0], "gives", rule.Conclusions[0])
	}
	// Output:
	// temperature is low (12 ± 6.928) gives power = 504 - 2.5*temperature + 2*[fuel=gas]
	// temperature is very high (32 ± 10.392) gives power = 462 - 1*temperature - 4*[fuel=oil]
}

func ExampleModel_Explain() {
	const gas = 0
	explanation, err := plantModel().Explain([]float64{15, gas}, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(explanation)
	// Output:
	// Inputs
	//   temperature = 15: low 0.91, very high 0.26
	//   fuel = gas
	//
	// Rule 1: share 79.60%, firing 0.911
	//     IF temperature is low (12 ± 6.928)
	//     AND fuel is gas (1 ± 1.732)
	//     AND fuel is not oil (0 ± 1.732)
	//     THEN power = 504 - 2.5*temperature + 2*[fuel=gas]
	//   weakest condition: temperature is low (12 ± 6.928), grade 0.911
	//   concludes power = 468.5
	//   contributes power = 372.92
	//
	// Other rules (1): share 20.40%, contributing power = 91.194
	//
	// Result: power = 464.114
}

func ExampleNew() {
	model, err := fuzzy.New(
		fuzzy.Schema{Inputs: []fuzzy.Column{{Name: "service", Scale: 1}}, Outputs: []fuzzy.Column{{Name: "tip", Scale: 1}}},
		&fuzzy.Sugeno{Sets: [][]fuzzy.Gaussian{fuzzy.EvenGaussians(0, 10, 3)}, Grid: true, Outputs: 1, Conclusions: []float64{5, 15, 25}})
	if err != nil {
		log.Fatal(err)
	}
	for rule := range model.Rules() {
		fmt.Println(rule)
	}
	// Output:
	// IF service is low (0 ± 2.123) THEN tip = 5
	// IF service is medium (5 ± 2.123) THEN tip = 15
	// IF service is high (10 ± 2.123) THEN tip = 25
}
